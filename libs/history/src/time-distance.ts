import { addDays, HOUR, isoOrNull, isoTime, localDate, serviceDayStart } from '@linepulse/model';
import { Coverage } from '@linepulse/observing';
import { clipped, type History } from './history.ts';
import { loadLineDay } from './line-days.ts';
import { type DayTrip, plannedArrival, plannedDeparture } from './measuring/day-trip.ts';
import { lineAxisOf } from './measuring/line-axis.ts';
import type { LineDay } from './measuring/line-day.ts';

const DEFAULT_SPAN_SECONDS = 3 * HOUR;

export interface DiagramQuestion {
  line: string;
  /** By default, the line's first. */
  direction?: number | undefined;
  from?: number | undefined;
  to?: number | undefined;
}

/** The time of the last snapshot on or just after the latest day of data. */
async function endOfData(history: History): Promise<number> {
  const [day] = await history.days(await history.period({}));
  if (!day) return history.now;
  const ends = day.feeds.flatMap(({ stretches }) => stretches.at(-1)?.[1] ?? []);
  return Math.min(
    ends.length > 0 ? Math.max(...ends) : history.now,
    serviceDayStart(day.date, day.timeZone) + 30 * HOUR,
  );
}

function timesOf({ course, stops, arrivals, departures }: DayTrip) {
  return stops.map((_, call) => ({
    plannedArrival: course?.isTimed ? plannedArrival(course, call) : null,
    plannedDeparture: course?.isTimed ? plannedDeparture(course, call) : null,
    actualArrival: arrivals[call] ?? null,
    actualDeparture: departures[call] ?? null,
  }));
}

/** One direction of a line: its stops by distance, and every trip that was planned or seen in a range of time. */
export async function timeDistance(history: History, asked: DiagramQuestion) {
  const to = asked.to ?? (asked.from === undefined ? await endOfData(history) : asked.from + DEFAULT_SPAN_SECONDS);
  const from = asked.from ?? to - DEFAULT_SPAN_SECONDS;
  const dates = { fromDate: addDays(localDate(from, history.timeZone), -1), toDate: localDate(to, history.timeZone) };
  const days: LineDay[] = [];
  for (const day of await history.days(dates)) days.push(await loadLineDay(history, day, asked.line));

  const all = days.flatMap(({ date, dayTrips }) => dayTrips.map((dayTrip) => ({ date, dayTrip })));
  const directions = [...new Set(all.map(({ dayTrip }) => dayTrip.direction))].sort();
  const direction = asked.direction ?? directions[0] ?? null;
  const drawn = all.flatMap(({ date, dayTrip }) => {
    const { status } = dayTrip;
    if (status === 'deleted') return [];
    const calls = dayTrip.direction === direction ? timesOf(dayTrip) : [];
    const times = calls.flatMap((call) => Object.values(call).filter((time) => time !== null));
    const start = Math.min(...times);
    return start < to && Math.max(...times) >= from ? { date, dayTrip, status, calls, start } : [];
  });
  const timetable = days.at(-1)?.timetable ?? null;
  const axis = lineAxisOf(
    drawn.map(({ dayTrip }) => dayTrip),
    timetable,
  );
  const watched = new Coverage(days.flatMap(({ coverage }) => coverage.stretches)).stretches;

  return {
    line: asked.line,
    direction,
    directions,
    from: isoTime(from),
    to: isoTime(to),
    toScale: axis.isToScale,
    watched: clipped(watched, from, to).map(([since, until]) => ({ from: isoTime(since), to: isoTime(until) })),
    stops: axis.stops.map(({ stop, station, metres }) => ({
      stop,
      station,
      name: timetable?.stops.get(station)?.name ?? null,
      distance: metres,
    })),
    trips: drawn
      .sort((a, b) => a.start - b.start)
      .map(({ date, dayTrip, status, calls }) => {
        const places = axis.placesOf(dayTrip);
        return {
          tripKey: dayTrip.tripKey,
          tripId: dayTrip.tripId,
          serviceDate: date,
          headsign: dayTrip.course?.trip.headsign ?? null,
          status,
          calls: calls.map((times, call) => ({
            stopIndex: places[call] ?? 0,
            plannedArrival: isoOrNull(times.plannedArrival),
            plannedDeparture: isoOrNull(times.plannedDeparture),
            actualArrival: isoOrNull(times.actualArrival),
            actualDeparture: isoOrNull(times.actualDeparture),
            skipped: dayTrip.skippedCalls.includes(call),
          })),
        };
      }),
  };
}
