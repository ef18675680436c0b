import { HOUR, MINUTE } from '@linepulse/model';
import { type City, type CityOptions, createCity, type TrueVisit } from '@linepulse/simulator';
import type { Timetable } from '@linepulse/timetable';
import { timetableOfZip } from '../testing/timetables.ts';
import { follow, type Input } from './pipeline.ts';
import { type Comparison, compare, has, type Pair } from './score.ts';

const POLL_SECONDS = 15;
/** A stop left this near either end of the span may have been reached, or be noticed, outside it. */
const MARGIN_SECONDS = 5 * MINUTE;

export const MESSY: Partial<CityOptions> = { messy: true, fixSeconds: 30, gpsNoiseMetres: 5 };
export const SPARSE: Partial<CityOptions> = { ...MESSY, fixSeconds: 120, mess: { noShape: 1 }, sendSpeed: false };
export const TIDY: Partial<CityOptions> = { gpsNoiseMetres: 10, dropoutShare: 0.05 };

export interface Trial {
  city: City;
  timetable: Timetable;
  truths: TrueVisit[];
  from: number;
  to: number;
}

export async function trialOf(options: Partial<CityOptions>, from: number, seconds: number): Promise<Trial> {
  const city = createCity(options);
  const timetable = await timetableOfZip(city.timetableZip(new Date(from * 1000).getUTCFullYear()));
  const to = from + seconds;
  return { city, timetable, truths: [...city.trueVisits(from - 2 * HOUR, to + HOUR)], from, to };
}

/** What arrives in the poll interval that begins at this time. */
export type Source = (city: City, time: number) => Input[];

const listening =
  (isHeard: (topic: string) => boolean): Source =>
  (city, time) => {
    const heard = [...city.hfpMessages(time, time + POLL_SECONDS)].filter(({ topic }) => isHeard(topic));
    const messages = heard.map(({ time, topic, payload }) => ({ receivedAtMs: time * 1000, topic, body: payload }));
    return [{ feed: 'hfp', messages }];
  };

export const coordinates: Source = (city, time) => [
  { feed: 'positions', body: city.vehiclePositions(time, { sendStopStatus: false }) },
];
export const withStatus: Source = (city, time) => [{ feed: 'positions', body: city.vehiclePositions(time) }];
export const updates: Source = (city, time) => [{ feed: 'updates', body: city.tripUpdates(time) }];
export const both =
  (one: Source, other: Source): Source =>
  (city, time) => [...one(city, time), ...other(city, time)];

export const SOURCES = {
  'HFP stop events': listening((topic) => !topic.includes('/vp/')),
  'HFP events and positions': listening(() => true),
  'positions, by stop status': withStatus,
  'positions, by coordinates': coordinates,
  'trip updates that keep passed stops': updates,
  'trip updates that drop them': (city, time) => [
    { feed: 'updates', body: city.tripUpdates(time, { keepPassedStops: false }) },
  ],
  'positions and trip updates': both(withStatus, updates),
} satisfies Record<string, Source>;

export function measure({ city, timetable, truths, from, to }: Trial, source: Source): Comparison {
  function* inputs() {
    for (let time = from; time < to; time += POLL_SECONDS) yield* source(city, time);
  }
  return compare(follow(timetable, inputs()).visits, truths, [from + MARGIN_SECONDS, to - MARGIN_SECONDS], to);
}

/** Positions alone cannot tell at which stops an added, duplicated or replaced trip calls. */
export const isTimetabled = ({ truth }: Pair): boolean =>
  !has(truth, 'added') && !has(truth, 'duplicated') && !has(truth, 'replaced');
