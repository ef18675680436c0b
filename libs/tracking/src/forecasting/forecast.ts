import { at, getOrCreate } from '@linepulse/base';
import { HOUR, MINUTE, type TripInstance, tripKey } from '@linepulse/model';
import { lastCallOf, type Plan, type PlannedTrip, secondsAt, type Timetable } from '@linepulse/timetable';
import { routeOf } from '../geometry/route.ts';
import type { TripPlace } from '../results.ts';
import type { Forecast } from './packed.ts';
import { type Outlook, START_SECONDS } from './stretches.ts';

/** Beyond this, the last delay is carried on. */
const HORIZON_SECONDS = 45 * MINUTE;
/** The least time in which a vehicle turns round for its next trip. */
const TURN_SECONDS = 2 * MINUTE;
/** With each minute of driving, a late vehicle makes up this share of its delay, or of ten minutes if it is later. */
const RECOVERY = { shareEachMinute: 0.01, ofSeconds: 10 * MINUTE };
/** A vehicle that has longer than this between two trips may well be swapped. */
const MAX_LAYOVER_SECONDS = HOUR;

/** A rider who comes early waits a little, and one who comes late misses the ride. So a forecast leans early. */
const leanAt = (aheadSeconds: number): number => Math.min(MINUTE, 0.1 * Math.max(0, aheadSeconds));

interface Start {
  /** The call ahead or at hand, and the share of the way there that is still to drive. */
  call: number;
  shareLeft: number;
  /** When the vehicle is there, or is ready at the origin. */
  time: number;
}

/** Drives a trip on from a place. Gives the delays up to the horizon, and when it ends if that is within it. */
function driveOn(outlook: Outlook, planned: PlannedTrip, dayStart: number, start: Start) {
  const { arrivals, departures, pattern } = planned;
  const { extraDriving, extraDwell, hold } = outlook.of(pattern);
  const { now } = outlook;
  const callCount = hold.length;
  const delays: number[] = [];
  let { time } = start;
  let call = start.call;
  for (; call < callCount && (call === start.call || time <= now + HORIZON_SECONDS); call++) {
    const plannedArrival = dayStart + secondsAt(arrivals, call);
    const plannedDeparture = dayStart + secondsAt(departures, call);
    const share = call === start.call ? start.shareLeft : 1;
    const plannedSeconds = call === 0 ? 0 : plannedArrival - dayStart - secondsAt(departures, call - 1);
    const driving = call === 0 ? 0 : share * Math.max(0, plannedSeconds + (extraDriving[call] ?? 0));
    const lateness = Math.max(0, Math.min(RECOVERY.ofSeconds, time + driving - plannedArrival));
    time += driving * (1 - (RECOVERY.shareEachMinute * lateness) / MINUTE);
    const arrival = time;
    if (call === 0) time = Math.max(time + START_SECONDS, plannedDeparture + (extraDwell[0] ?? 0));
    else if (call < callCount - 1) {
      // A vehicle that stands at the stop has had some of its dwell.
      time += (share === 0 ? 0.5 : 1) * Math.max(0, plannedDeparture - plannedArrival + (extraDwell[call] ?? 0));
      time += (hold[call] ?? 0) * Math.max(0, plannedDeparture - time);
    }
    const leaves = time - leanAt(time - now);
    // Nobody is told that a trip will begin before its time.
    const departureDelay = Math.round(call === 0 ? Math.max(0, leaves - plannedDeparture) : leaves - plannedDeparture);
    const arrivalDelay = call === 0 ? departureDelay : Math.round(arrival - leanAt(arrival - now) - plannedArrival);
    delays.push(arrivalDelay, departureDelay);
  }
  return { firstCall: start.call, delays, endsAt: call === callCount ? time : null };
}

function shareLeftOf(plan: Plan, { nextCall, isAtStop, metres }: TripPlace): number {
  const route = isAtStop || metres === null ? null : routeOf(plan);
  if (!route || metres === null) return isAtStop ? 0 : 0.5;
  const [from, to] = [route.metresOf(nextCall - 1), route.metresOf(nextCall)];
  return to > from ? Math.max(0, Math.min(1, (to - metres) / (to - from))) : 0;
}

const successorsOn = new WeakMap<Timetable, Map<string, Map<string, string>>>();
/** Yesterday's trips run into today, and a replay moves on. */
const KEPT_DAYS = 3;

/** By trip id, the id of the next trip of the same block. */
function successors(timetable: Timetable, serviceDate: string): Map<string, string> {
  const days = getOrCreate(successorsOn, timetable, () => new Map<string, Map<string, string>>());
  if (days.size >= KEPT_DAYS && !days.has(serviceDate)) days.clear();
  return getOrCreate(days, serviceDate, () => {
    const blocks = new Map<string, [id: string, start: number, end: number][]>();
    for (const line of timetable.lines.keys()) {
      for (const { id, blockId, frequencies, departures, arrivals } of timetable.tripsOnDay(line, serviceDate)) {
        if (blockId === null || frequencies.length > 0 || arrivals.length < 2) continue;
        getOrCreate(blocks, blockId, () => []).push([id, at(departures, 0), at(arrivals, arrivals.length - 1)]);
      }
    }
    const next = new Map<string, string>();
    for (const trips of blocks.values()) {
      trips.sort((a, b) => a[1] - b[1]);
      for (const [index, [id, , end]] of trips.entries()) {
        const [nextId, start = 0] = trips[index + 1] ?? [];
        if (nextId !== undefined && start >= end && start - end <= MAX_LAYOVER_SECONDS) next.set(id, nextId);
      }
    }
    return next;
  });
}

/** The trip that follows another in its block, on the same day and by the same timetable. */
export function tripAfter(
  { serviceDate, timetableId }: TripInstance,
  { id: tripId, line, direction }: PlannedTrip,
): TripInstance {
  const name = { tripId, serviceDate, startTime: null, line, direction };
  return { key: tripKey(name), ...name, timetableId };
}

/**
 * The times that a vehicle is expected to keep: on its trip, and after its layover on the next of its block. It uses
 * only the place and what has been learnt so far.
 *
 * @param outlook at the snapshot's time, which is no earlier than the fix
 */
export function forecastFrom(outlook: Outlook, plan: Plan, place: TripPlace): Forecast | null {
  const { timetable, planned, dayStart } = plan;
  if (dayStart === null) return null;
  const start = {
    call: Math.min(place.nextCall, lastCallOf(plan)),
    shareLeft: shareLeftOf(plan, place),
    time: place.time,
  };
  const own = driveOn(outlook, planned, dayStart, start);
  const { endsAt } = own;
  const { serviceDate, startTime, added } = place.trip;
  const hasBlock = endsAt !== null && serviceDate !== null && startTime === null && !added && planned.blockId !== null;
  const nextId = hasBlock ? successors(timetable, serviceDate).get(planned.id) : undefined;
  const following = nextId === undefined ? undefined : timetable.trip(nextId);
  if (!following || endsAt === null || dayStart + secondsAt(following.departures, 0) > outlook.now + HORIZON_SECONDS)
    return { own };
  const ready = { call: 0, shareLeft: 0, time: endsAt + TURN_SECONDS - START_SECONDS };
  const next = driveOn(outlook, following, dayStart, ready);
  return { own, next: { tripId: following.id, firstCall: 0, delays: next.delays } };
}
