import { at, getOrCreate } from '@linepulse/base';
import { joinKey } from '@linepulse/model';
import { servesRiders } from '@linepulse/timetable';
import { type DayTrip, expectedTimes, isLastCall, leavingTime, plannedDeparture } from './day-trip.ts';
import type { LineDay } from './line-day.ts';

export interface Departure {
  dayTrip: DayTrip;
  call: number;
  /** Only nominal for a trip that keeps a headway. */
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
function* passedUnseen(dayTrip: DayTrip, fullest: DayTrip) {
  const places = dayTrip.stops.map(({ id }) => fullest.stops.findIndex((stop) => stop.id === id));
  for (let call = 1; call < places.length; call++) {
    const [since, until] = [leavingTime(dayTrip, call - 1), leavingTime(dayTrip, call)];
    const [from, to] = [at(places, call - 1), at(places, call)];
    if (since === null || until === null || from < 0 || to < 0) continue;
    for (const stop of fullest.stops.slice(from + 1, to)) yield { stop, since, until };
  }
}

export function platformsOf({ dayTrips }: LineDay): Platform[] {
  const platforms = new Map<string, Platform>();
  const add = ({ id, station }: DayTrip['stops'][number], departure: Departure) => {
    const { direction } = departure.dayTrip;
    const platform = getOrCreate(platforms, joinKey(direction, id), () => ({ direction, station, departures: [] }));
    platform.departures.push(departure);
  };
  const fullest = new Map<number | null, DayTrip>();
  for (const dayTrip of dayTrips.toSorted((a, b) => a.stops.length - b.stops.length))
    fullest.set(dayTrip.direction, dayTrip);

  for (const dayTrip of dayTrips) {
    const { course, status, skippedCalls } = dayTrip;
    if (status === 'deleted') continue;
    // Service by frequency plans no single run, so one that nobody named is a gap, and not a run unseen.
    const isNominal = status === 'never-seen' && course?.isTimed === false;
    const expected = course && expectedTimes(dayTrip, course);
    for (const [call, stop] of dayTrip.stops.entries()) {
      if (isLastCall(dayTrip, call) || (course && !servesRiders(course.trip.pattern, call))) continue;
      const [actual, time] = [leavingTime(dayTrip, call), expected?.[call]];
      const isKnown = actual !== null || isNominal || status === 'cancelled' || skippedCalls.includes(call);
      const unseen: Departure['unseen'] = isKnown || time === undefined ? null : [time, time];
      add(stop, { dayTrip, call, planned: course && plannedDeparture(course, call), actual, unseen });
    }
    if (course) continue;
    for (const { stop, since, until } of passedUnseen(dayTrip, fullest.get(dayTrip.direction) ?? dayTrip)) {
      add(stop, { dayTrip, call: 0, planned: null, actual: null, unseen: [since, until] });
    }
  }
  return [...platforms.values()];
}
