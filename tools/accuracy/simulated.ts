import { HOUR, MINUTE } from '@linepulse/model';
import { type City, type CityOptions, createCity } from '@linepulse/simulator';
import type { Timetable } from '@linepulse/timetable';
import { Observer } from '../testing/observer.ts';
import { timetableOfZip } from '../testing/timetables.ts';
import { type Score, score } from './score.ts';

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

const polling =
  (...feeds: ((city: City, time: number) => Uint8Array)[]) =>
  ({ city, from, to }: Trial, observer: Observer) => {
    for (let time = from; time < to; time += POLL_SECONDS) {
      for (const [feed, body] of feeds.entries()) observer.poll(body(city, time), `feed-${feed}`);
    }
  };

export const SOURCES = {
  'position, by stop status': polling((city, time) => city.vehiclePositions(time)),
  'position, by coordinates': polling((city, time) => city.vehiclePositions(time, { sendStopStatus: false })),
  reported: polling((city, time) => city.tripUpdates(time)),
  prediction: polling((city, time) => city.tripUpdates(time, { keepPassedStops: false })),
  'positions and trip updates': polling(
    (city, time) => city.vehiclePositions(time),
    (city, time) => city.tripUpdates(time),
  ),
};

export function measure(trial: Trial, source: keyof typeof SOURCES): Score {
  const { city, timetable, from, to } = trial;
  const observer = new Observer(timetable);
  SOURCES[source](trial, observer);
  const expected = [...city.trueVisits(from + MARGIN_SECONDS, to - MARGIN_SECONDS)];
  const reached = [...city.trueVisits(from - 3 * HOUR, to + HOUR)].filter(
    (truth) => (truth.actualArrival ?? truth.actualDeparture ?? to) < to + POLL_SECONDS,
  );
  return score(observer.end().visits, expected, reached);
}
