import { Coverage, type ObservedTrip } from '@linepulse/observing';
import { linesSeenOn, loadTripsOfLine } from '@linepulse/statistics/visits';
import type { History, StoredDay } from './history.ts';
import type { DayTrip, ServiceDay } from './measuring/day-trip.ts';
import { type LineDay, lineDayOf } from './measuring/line-day.ts';
import { dayTripsSeen } from './measuring/seen-trips.ts';

export async function dayTripsOf(history: History, day: ServiceDay, trip: ObservedTrip): Promise<DayTrip[]> {
  return dayTripsSeen(trip, day, await history.timetable(trip.timetableId));
}

/** Every line that was planned or seen, in an order that holds while the day does not change. */
export async function linesOn(history: History, { date, timetable }: ServiceDay): Promise<(string | null)[]> {
  const seen = await linesSeenOn(history.source.db, history.network, date);
  return [...new Set([...(timetable?.lines.keys() ?? []), ...seen.sort()])];
}

export async function loadLineDay(history: History, stored: StoredDay, line: string | null): Promise<LineDay> {
  const day = await history.serviceDay(stored);
  const seen: DayTrip[] = [];
  for (const trip of await loadTripsOfLine(history.source.db, history.network, day.date, line)) {
    seen.push(...(await dayTripsOf(history, day, trip)));
  }
  return lineDayOf(day, line, seen, Coverage.ofLine(stored.feeds, line));
}
