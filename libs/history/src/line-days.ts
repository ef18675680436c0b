import { Coverage, linesSeenOn, loadTripsOfLine, type ObservedTrip } from '@linepulse/statistics/visits';
import type { Timetable } from '@linepulse/timetable';
import type { History, StoredDay } from './history.ts';
import type { DayTrip, ServiceDay } from './measuring/day-trip.ts';
import { dayKindOf, type Selection } from './measuring/groups.ts';
import { agencyOf, type LineDay, lineDayOf } from './measuring/line-day.ts';
import { dayTripsSeen } from './measuring/seen-trips.ts';
import type { Period } from './period.ts';

export async function selectedDays(history: History, period: Period, { only }: Selection): Promise<StoredDay[]> {
  return (await history.days(period)).filter(({ date }) => only.dayKind?.has(dayKindOf(date)) ?? true);
}

export async function dayTripsOf(history: History, day: ServiceDay, trip: ObservedTrip): Promise<DayTrip[]> {
  return dayTripsSeen(trip, day, await history.timetable(trip.timetableId));
}

/** Every line that was planned or seen, in an order that holds while the day does not change. */
export async function linesOn(history: History, { date, timetable }: ServiceDay): Promise<(string | null)[]> {
  const seen = await linesSeenOn(history.source.db, history.network, date);
  return [...new Set([...(timetable?.lines.keys() ?? []), ...seen.sort()])];
}

function callsAt(timetable: Timetable, date: string, line: string, stations: ReadonlySet<string | null>): boolean {
  const patterns = new Set(timetable.tripsOnDay(line, date).map(({ pattern }) => pattern));
  return [...patterns].some(({ stops }) => stops.some(({ station }) => stations.has(station)));
}

/** The lines that can add to a selection's figures. */
async function selectedLines(history: History, day: ServiceDay, { only }: Selection): Promise<(string | null)[]> {
  const { date, timetable } = day;
  const lines = only.line ? [...only.line] : await linesOn(history, day);
  const ofAgency = lines.filter((line) => only.agency?.has(agencyOf(timetable, line)) ?? true);
  const stations = only.station;
  if (!stations) return ofAgency;
  const seen = new Set(await linesSeenOn(history.source.db, history.network, date, stations));
  return ofAgency.filter(
    (line) => seen.has(line) || (timetable && line !== null && callsAt(timetable, date, line, stations)),
  );
}

export async function loadLineDay(history: History, stored: StoredDay, line: string | null): Promise<LineDay> {
  history.signal?.throwIfAborted();
  const day = await history.serviceDay(stored);
  const seen: DayTrip[] = [];
  for (const trip of await loadTripsOfLine(history.source.db, history.network, day.date, line)) {
    seen.push(...(await dayTripsOf(history, day, trip)));
  }
  return lineDayOf(day, line, seen, Coverage.ofLine(stored.feeds, line));
}

/** One line and day at a time, so that memory does not grow with the range. */
export async function* lineDays(history: History, days: StoredDay[], selection: Selection): AsyncGenerator<LineDay> {
  for (const stored of days) {
    for (const line of await selectedLines(history, await history.serviceDay(stored), selection)) {
      yield await loadLineDay(history, stored, line);
    }
  }
}
