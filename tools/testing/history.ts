import { dayTripsSeen, type LineDay, lineDayOf } from '@linepulse/history';
import { localDate, secondsOfGtfsTime, serviceDayStart } from '@linepulse/model';
import { type Candidate, Coverage, hashOfLine, type TripRecord } from '@linepulse/observing';
import type { Runtime } from '@linepulse/pipeline';
import { storeWatches } from '@linepulse/statistics/visits';
import type { Timetable } from '@linepulse/timetable';
import { aTripRecord, aVisit } from './visits.ts';

export const MONDAY = '20260105';

/** An instant of a service day, from `08:00` or `08:00:30`. */
export function timeOn(time: string, date = MONDAY, zone = 'UTC'): number {
  return serviceDayStart(date, zone) + (secondsOfGtfsTime(time) ?? Number.NaN);
}

/** A trip as it was seen: `'A 08:01, B 08:10 08:11, C skipped'` gives one time, an arrival and a departure, and a skip. */
export function seenTrip(
  timetable: Timetable | null,
  tripId: string,
  calls: string,
  overrides: Partial<TripRecord> = {},
): TripRecord {
  const [date, zone] = [overrides.serviceDate ?? MONDAY, timetable?.timeZone ?? 'UTC'];
  const planned = timetable?.trip(tripId);
  const dayStart = serviceDayStart(date, zone);
  const isTimed = planned?.frequencies.length === 0;
  const visits = (calls ? calls.split(',') : []).map((text, index): Candidate => {
    const [stop = '', arrival = '', departure = arrival] = text.trim().split(' ');
    const call = planned?.pattern.stops.findIndex(({ id }, place) => id === stop && place >= index) ?? -1;
    const [isFirst, isLast, skipped] = [call === 0, call + 1 === planned?.pattern.stops.length, arrival === 'skipped'];
    const plannedAt = (times?: ArrayLike<number>) => (isTimed ? dayStart + (times?.[call] ?? 0) : null);
    return aVisit(stop, planned?.pattern.sequences[call] ?? index + 1, {
      station: timetable?.stops.get(stop)?.station ?? stop,
      plannedArrival: plannedAt(planned?.arrivals),
      plannedDeparture: plannedAt(planned?.departures),
      timing: planned?.pattern.timings[call] ?? null,
      actualArrival: skipped || isFirst ? null : timeOn(arrival, date, zone),
      actualDeparture: skipped || isLast ? null : timeOn(departure, date, zone),
      saidAt: dayStart,
      ...{ isFirst, isLast, skipped },
    });
  });
  const seen = visits[0]?.actualDeparture ?? dayStart + (planned?.departures[0] ?? 0);
  const name = {
    line: planned?.line ?? 'r1',
    direction: planned?.direction ?? null,
    timetableId: isTimed ? timetable?.id : null,
  };
  const key = overrides.startTime ? { key: `${tripId}~${date}~${overrides.startTime}` } : {};
  return aTripRecord(tripId, { ...name, ...key, firstSeen: seen, lastSeen: seen, visits, ...overrides });
}

/** Records that a feed of the network `city` gave snapshots all through a time. */
export function watched(
  { db }: Pick<Runtime, 'db'>,
  since: number,
  until: number,
  feed = 'trips',
  lines = ['r1'],
): Promise<void> {
  const date = localDate(since, 'utc');
  return storeWatches(db, 'city', [{ feed, date, stretch: [since, until], lineHashes: lines.map(hashOfLine) }], 0);
}

/** Line `r1` on the day of the trips given. It was watched all day, or else in stretches such as `07:00-09:00`. */
export function lineDayFrom(timetable: Timetable | null, seen: TripRecord[], watched = ['00:00-30:00']): LineDay {
  const day = { date: seen[0]?.serviceDate ?? MONDAY, timeZone: timetable?.timeZone ?? 'UTC', timetable };
  const instant = (time: string) => timeOn(time, day.date, day.timeZone);
  const coverage = new Coverage(watched.map((text) => [instant(text.slice(0, 5)), instant(text.slice(6))]));
  return lineDayOf(
    day,
    'r1',
    seen.flatMap((trip) => dayTripsSeen(trip, day)),
    coverage,
  );
}
