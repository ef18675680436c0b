import { at, getOrCreate } from '@linepulse/base';
import { joinKey } from '@linepulse/model';
import { expectedTimes, isLastCall, type Journey, leavingTime, plannedDeparture } from './journey.ts';
import type { LineDay } from './line-day.ts';

export interface Departure {
  journey: Journey;
  call: number;
  /** Only nominal for a run that keeps a headway. */
  planned: number | null;
  actual: number | null;
  /** Where it may have left unseen, the earliest and latest that it would have. Null if it is known not to have. */
  unseen: [number, number] | null;
}

/** The departures of one line and direction from one stop. */
export interface Platform {
  direction: number | null;
  station: string;
  departures: Departure[];
}

/** Without a timetable, a trip seen at two stops has passed unseen those that a fuller trip made between them. */
function* passedUnseen(journey: Journey, fullest: Journey) {
  const places = journey.stops.map(({ id }) => fullest.stops.findIndex((stop) => stop.id === id));
  for (let call = 1; call < places.length; call++) {
    const [since, until] = [leavingTime(journey, call - 1), leavingTime(journey, call)];
    const [from, to] = [at(places, call - 1), at(places, call)];
    if (since === null || until === null || from < 0 || to < 0) continue;
    for (const stop of fullest.stops.slice(from + 1, to)) yield { stop, since, until };
  }
}

export function platformsOf({ journeys }: LineDay): Platform[] {
  const platforms = new Map<string, Platform>();
  const add = ({ id, station }: Journey['stops'][number], departure: Departure) => {
    const { direction } = departure.journey;
    const platform = getOrCreate(platforms, joinKey(direction, id), () => ({ direction, station, departures: [] }));
    platform.departures.push(departure);
  };
  const fullest = new Map<number | null, Journey>();
  for (const journey of journeys.toSorted((a, b) => a.stops.length - b.stops.length))
    fullest.set(journey.direction, journey);

  for (const journey of journeys) {
    const { course, status, skippedCalls } = journey;
    const expected = course && expectedTimes(journey, course);
    for (const [call, stop] of journey.stops.entries()) {
      if (isLastCall(journey, call)) continue;
      const [actual, time] = [leavingTime(journey, call), expected?.[call]];
      const isKnown = actual !== null || status === 'cancelled' || skippedCalls.includes(call);
      const unseen: Departure['unseen'] = isKnown || time === undefined ? null : [time, time];
      add(stop, { journey, call, planned: course && plannedDeparture(course, call), actual, unseen });
    }
    if (course) continue;
    for (const { stop, since, until } of passedUnseen(journey, fullest.get(journey.direction) ?? journey)) {
      add(stop, { journey, call: 0, planned: null, actual: null, unseen: [since, until] });
    }
  }
  return [...platforms.values()];
}
