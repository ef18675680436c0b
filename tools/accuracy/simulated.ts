import { HOUR, MINUTE } from '@linepulse/model';
import { type City, type CityOptions, createCity } from '@linepulse/simulator';
import type { Timetable } from '@linepulse/timetable';
import { Observer } from '../testing/observer.ts';
import { timetableOfZip } from '../testing/timetables.ts';
import { CLOSE_SECONDS, type Score, score } from './score.ts';

const POLL_SECONDS = 15;
/** A stop left this near either end of the span may have been reached, or be noticed, outside it. */
const MARGIN_SECONDS = 3 * MINUTE;
const ROUGH = { gpsNoiseMetres: 10, dropoutShare: 0.05 };

export interface Trial {
  city: City;
  timetable: Timetable;
  from: number;
  to: number;
}

export async function trialOf(options: Partial<CityOptions>, from: number, seconds: number): Promise<Trial> {
  const city = createCity({ ...ROUGH, ...options });
  const timetable = await timetableOfZip(city.timetableZip(new Date(from * 1000).getUTCFullYear()));
  return { city, timetable, from, to: from + seconds };
}

type Source = (trial: Trial, observer: Observer) => void;

const polling =
  (...feeds: ((city: City, time: number) => Uint8Array)[]) =>
  ({ city, from, to }: Trial, observer: Observer) => {
    for (let time = from; time < to; time += POLL_SECONDS) {
      for (const [feed, body] of feeds.entries()) observer.poll(body(city, time), `feed-${feed}`);
    }
  };

const listening =
  (isHeard: (topic: string) => boolean): Source =>
  ({ city, from, to }, observer) => {
    for (let time = from; time < to; time += POLL_SECONDS) {
      const heard = [...city.hfpMessages(time, time + POLL_SECONDS)].filter(({ topic }) => isHeard(topic));
      observer.hear(heard.map(({ time, topic, payload }) => ({ receivedAtMs: time * 1000, topic, body: payload })));
    }
  };

export const SOURCES = {
  'HFP stop events': listening((topic) => !topic.includes('/vp/')),
  'HFP events and positions': listening(() => true),
  'positions, by stop status': polling((city, time) => city.vehiclePositions(time)),
  'positions, by coordinates': polling((city, time) => city.vehiclePositions(time, { sendStopStatus: false })),
  'trip updates that keep passed stops': polling((city, time) => city.tripUpdates(time)),
  'trip updates that drop them': polling((city, time) => city.tripUpdates(time, { keepPassedStops: false })),
  'positions and trip updates': polling(
    (city, time) => city.vehiclePositions(time),
    (city, time) => city.tripUpdates(time),
  ),
};

export function measure(trial: Trial, source: Source): Score {
  const { city, timetable, from, to } = trial;
  const observer = new Observer(timetable);
  source(trial, observer);
  const expected = [...city.trueVisits(from + MARGIN_SECONDS, to - MARGIN_SECONDS)];
  // An arrival just after the end may be timed just before it.
  const until = to + CLOSE_SECONDS;
  const standing = [...city.trueVisits(until, to + HOUR)].filter(
    ({ actualArrival }) => (actualArrival ?? until) < until,
  );
  const reached = [...city.trueVisits(from - 3 * HOUR, until), ...standing];
  return score(observer.end().visits, expected, reached);
}
