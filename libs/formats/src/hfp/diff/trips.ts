import { at } from '@linepulse/base';
import { DAY, gtfsTime, MINUTE, type Trip, type TripInstance, tripKey } from '@linepulse/model';
import type { HfpReport, HfpTrip } from '../report.ts';
import { snapshotOf } from './clock.ts';
import type { HfpState, Progress, ReportedTrip } from './tables.ts';

const HEARD_WITHIN_SECONDS = MINUTE;

// Only the line is free text, so with it last no two trips share a name.
const nameOf = ({ line, direction, serviceDate, startSeconds }: HfpTrip): string =>
  `${serviceDate} ${startSeconds % DAY} ${direction} ${line}`;

function instanceOf({ line, direction, serviceDate, startSeconds, tripId, timetableId }: HfpTrip): TripInstance {
  const startTime = tripId === null ? gtfsTime(startSeconds) : null;
  const key = tripKey({ tripId, serviceDate, startTime, line, direction });
  return { key, tripId, serviceDate, startTime, line, direction, timetableId };
}

/** The trip of a report, brought up to date with it. */
export function followTrip({ journeys: trips }: HfpState, { event, trip, stage, vehicle }: HfpReport): ReportedTrip {
  const name = nameOf(trip);
  let known = trips.get(name);
  if (!known) {
    known = { name, trip: instanceOf(trip), firstStop: null, hasLeft: false, calls: [], progress: [] };
    trips.set(name, known);
  } else if (known.trip.tripId !== trip.tripId || known.trip.timetableId !== trip.timetableId) {
    known.trip = instanceOf(trip);
    known.calls = [];
  }
  known.firstStop ??= vehicle.stop;
  known.hasLeft ||=
    stage === 'onward' ||
    (stage === 'unknown' && vehicle.stop !== null && vehicle.stop !== known.firstStop) ||
    (event !== 'VP' && event !== 'ARS');
  trips.touch(known.name);
  return known;
}

const slotOf = ({ timeMs }: Progress, nextSnapshot: number): number => Math.max(snapshotOf(timeMs), nextSnapshot);

/**
 * Keeps a trip's newest progress for each snapshot still to be cut, whichever of its units reported it.
 *
 * @param winsTie for a report dated by its receipt, which many share
 */
export function addProgress(trip: ReportedTrip, added: Progress, nextSnapshot: number, winsTie: boolean): void {
  const { progress } = trip;
  const slot = slotOf(added, nextSnapshot);
  let end = progress.length;
  while (end > 0 && slotOf(at(progress, end - 1), nextSnapshot) > slot) end--;
  let start = end;
  for (; start > 0 && slotOf(at(progress, start - 1), nextSnapshot) === slot; start--) {
    const { timeMs } = at(progress, start - 1);
    if (timeMs > added.timeMs || (timeMs === added.timeMs && !winsTie)) return;
  }
  if (end - start === 1) progress[start] = added;
  else progress.splice(start, end - start, added);
}

function tripAt(trip: TripInstance, { upcomingUntil, stage, stop, station, delay }: Progress, time: number): Trip {
  const isOver = stage === 'finished' || stage === 'implausible';
  const status = isOver ? stage : time < upcomingUntil ? 'upcoming' : 'running';
  // The spread comes last: fields added after one make a slow object.
  return { status, stop, station, delay: isOver ? null : delay, predictedTime: null, ...trip };
}

/** The trips heard from in the minute up to a snapshot, as they stood then, in an order that no restart changes. */
export function tripsAt(state: HfpState, time: number): Trip[] {
  const trips: Trip[] = [];
  for (const [, { trip, progress }] of state.journeys) {
    const last = progress.findLast(({ timeMs }) => timeMs <= time * 1000);
    if (last && last.timeMs >= (time - HEARD_WITHIN_SECONDS) * 1000) trips.push(tripAt(trip, last, time));
  }
  return trips.sort((one, other) => (one.key < other.key ? -1 : 1));
}

export function forgetTrips({ journeys: trips }: HfpState, heardBefore: number): void {
  for (const [name, { progress }] of trips) {
    if (progress.every(({ timeMs }) => timeMs < heardBefore * 1000)) trips.delete(name);
  }
}
