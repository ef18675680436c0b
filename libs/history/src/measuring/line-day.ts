import { at, getOrCreate, range } from '@linepulse/base';
import { serviceDayStart } from '@linepulse/model';
import type { Coverage } from '@linepulse/observing';
import type { PlannedTrip, Timetable } from '@linepulse/timetable';
import { type Course, type DayTrip, plannedDeparture, type ServiceDay } from './day-trip.ts';
import { slotOf } from './seen-trips.ts';

/** Two trips that keep a headway, and start this many headways apart, have room for one that was not seen. */
const ROOM_FOR_A_RUN = 1.9;

/** Everything planned and seen on one line on one service day. */
export interface LineDay extends ServiceDay {
  line: string | null;
  agency: string | null;
  dayTrips: DayTrip[];
  coverage: Coverage;
}

/** The trips that a timetable plans. The instances of one that only keeps a headway are nominal. */
export function coursesOf(timetable: Timetable, date: string, line: string): Course[] {
  const dayStart = serviceDayStart(date, timetable.timeZone);
  return timetable.tripsOnDay(line, date).flatMap((trip) => {
    if (trip.pattern.stops.length < 2) return [];
    if (trip.frequencies.length === 0) return { timetable, trip, origin: dayStart, isTimed: true };
    return trip.frequencies.flatMap(({ startSeconds, endSeconds, headwaySeconds, exactTimes }) =>
      range(Math.ceil((endSeconds - startSeconds) / headwaySeconds)).map((run) => {
        const origin = dayStart + startSeconds + run * headwaySeconds - at(trip.departures, 0);
        return { timetable, trip, origin, isTimed: exactTimes };
      }),
    );
  });
}

/** The headway that a frequency trip keeps for an instance that starts at an instant. */
export function headwayOf({ timetable, trip }: Course, date: string, start: number): number | undefined {
  const seconds = start - serviceDayStart(date, timetable.timeZone);
  return trip.frequencies.find(({ startSeconds, endSeconds }) => seconds >= startSeconds && seconds < endSeconds)
    ?.headwaySeconds;
}

export const neverSeen = (course: Course): DayTrip => ({
  tripKey: null,
  tripId: course.trip.id,
  line: course.trip.line,
  direction: course.trip.direction,
  status: 'never-seen',
  course,
  slot: course.isTimed ? slotOf(course.trip, course.origin) : null,
  time: plannedDeparture(course, 0),
  stops: course.trip.pattern.stops,
  arrivals: [],
  departures: [],
  skippedCalls: [],
  loads: [],
});

/** Whether the trips that were seen leave no room for this nominal one. */
function isAccountedFor(course: Course, date: string, seenOrigins: number[]): boolean {
  const headway = headwayOf(course, date, plannedDeparture(course, 0)) ?? 0;
  const before = seenOrigins.findLast((origin) => origin <= course.origin) ?? Number.NEGATIVE_INFINITY;
  const after = seenOrigins.find((origin) => origin >= course.origin) ?? Number.POSITIVE_INFINITY;
  const isNextToOne = course.origin - before < headway / 2 || after - course.origin <= headway / 2;
  return isNextToOne || after - before < ROOM_FOR_A_RUN * headway;
}

const visitCount = ({ stops, arrivals, departures }: DayTrip): number =>
  stops.filter((_, call) => (departures[call] ?? arrivals[call] ?? null) !== null).length;

/** Of two that stand for one trip, the fuller is kept, and a deleted one gives way to any. */
const claimOf = (dayTrip: DayTrip): number => (dayTrip.status === 'deleted' ? -1 : visitCount(dayTrip));

/** Adds the planned trips that were not seen to those that were. */
export function lineDayOf(day: ServiceDay, line: string | null, seen: readonly DayTrip[], coverage: Coverage): LineDay {
  const { date, timeZone, timetable } = day;
  const bySlot = new Map<string, DayTrip>();
  const origins = new Map<PlannedTrip['id'], number[]>();
  for (const dayTrip of seen) {
    const { slot, course } = dayTrip;
    const rival = slot === null ? undefined : bySlot.get(slot);
    if (slot !== null && (!rival || claimOf(dayTrip) > claimOf(rival))) bySlot.set(slot, dayTrip);
    if (course && !course.isTimed) getOrCreate(origins, course.trip.id, () => []).push(course.origin);
  }
  for (const some of origins.values()) some.sort((a, b) => a - b);

  const unseen = (timetable && line !== null ? coursesOf(timetable, date, line) : []).filter((course) =>
    course.isTimed
      ? !bySlot.has(slotOf(course.trip, course.origin))
      : !isAccountedFor(course, date, origins.get(course.trip.id) ?? []),
  );
  const dayTrips = [...bySlot.values(), ...seen.filter(({ slot }) => slot === null), ...unseen.map(neverSeen)];
  return { date, timeZone, timetable, line, agency: agencyOf(timetable, line), dayTrips, coverage };
}

/** A line need not name its agency where there is only one. */
function agencyOf(timetable: Timetable | null, id: string | null): string | null {
  const line = id === null ? undefined : timetable?.lines.get(id);
  return line ? (line.agency ?? timetable?.agencies[0]?.id ?? null) : null;
}
