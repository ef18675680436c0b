import {
  type Call,
  hashText,
  NEAR_TERM_SECONDS,
  type Passage,
  type Snapshot,
  type TripInstance,
  type TripUpdate,
} from '@linepulse/model';
import { droppedCalls, isDue, sameCalls } from './dropped-calls.ts';
import type { DifferState, HeldCalls } from './state.ts';

/** Fewer trips than this may well end together. */
const MASS_VANISHING_TRIPS = 5;
/** Several times the stops of the longest real trips. */
const MAX_CALLS = 1_000;

function passageOf(
  { key, tripId, serviceDate, startTime, line, direction, timetableId, added }: TripInstance,
  vehicleId: string | null,
  source: Passage['source'],
  calls: Call[],
): Passage {
  return {
    trip: { key, tripId, serviceDate, startTime, line, direction, timetableId, added },
    vehicleId,
    source,
    calls,
  };
}

/** The part of a call that is no longer a forecast, if any. */
function pastPart(call: Call, time: number): Call | null {
  if (isDue(call, time)) return call;
  return call.arrival !== null && call.arrival <= time ? { ...call, departure: null } : null;
}

const mix = (hash: number, value: number | null): number => Math.imul(hash ^ (hash >>> 15) ^ (value ?? -1), 0x2c1b3c6d);
const digestOf = ({ stop, sequence, arrival, departure }: Call): number =>
  mix(mix(mix(hashText(stop ?? ''), sequence), arrival), departure);

/** @param previousTime when the feed last spoke */
function readTrip(state: DifferState, trip: TripUpdate, time: number, previousTime: number, passages: Passage[]): void {
  const held = state.calls.get(trip.key);
  const now: HeldCalls = {
    told: [],
    ahead: [],
    lastPassed: null,
    vehicleId: trip.vehicleId ?? held?.vehicleId ?? null,
  };
  const reported: Call[] = [];
  for (const call of trip.calls.length > MAX_CALLS ? trip.calls.slice(-MAX_CALLS) : trip.calls) {
    const past = pastPart(call, time);
    if (past !== call) now.ahead.push(call);
    if (!past) continue;
    const digest = digestOf(past);
    if (held?.told[now.told.length] !== digest && !held?.told.includes(digest)) reported.push(past);
    now.told.push(digest);
    if (past === call) now.lastPassed = call.stop;
  }

  const wasWatched = held && time - (held.gone?.listedAt ?? previousTime) <= NEAR_TERM_SECONDS;
  const predicted = wasWatched ? droppedCalls(held, trip, time) : [];
  if (predicted.length > 0) passages.push(passageOf(trip, now.vehicleId, 'prediction', predicted));
  if (reported.length > 0) passages.push(passageOf(trip, now.vehicleId, 'reported', reported));

  if (trip.calls.length === 0) state.calls.delete(trip.key);
  else if (!held || held.gone || reported.length > 0 || !isSame(held, now)) state.calls.set(trip.key, now);
}

const isSame = (a: HeldCalls, b: HeldCalls): boolean =>
  a.vehicleId === b.vehicleId && a.told.length === b.told.length && sameCalls(a.ahead, b.ahead);

/** A trip that stays away has ended, and made the calls that were due when it went. */
function letGo(state: DifferState, key: string, { gone, ahead, vehicleId }: HeldCalls, passages: Passage[]): void {
  state.calls.delete(key);
  if (!gone?.hasEnded) return;
  const due = ahead.filter((call) => isDue(call, gone.at));
  if (due.length > 0) passages.push(passageOf(gone.trip, vehicleId, 'prediction', due));
}

/**
 * The stops that a snapshot shows to be passed or skipped, each said once and again when its times are revised.
 * It reads the last snapshot's time and trips, so it must run before the diff begins.
 */
export function findPassages(state: DifferState, { time, trips }: Snapshot): Passage[] {
  const passages: Passage[] = [];
  const previousTime = state.counters.get('time') ?? time;
  const listed = new Set<string>();
  for (const trip of trips) {
    if (trip.calls.length === 0 && !state.calls.get(trip.key)) continue;
    listed.add(trip.key);
    readTrip(state, trip, time, previousTime, passages);
  }

  const absent = [...state.calls].filter(([key]) => !listed.has(key));
  const vanishing = absent.filter(([, held]) => !held.gone).length;
  const isOutage = time - previousTime > NEAR_TERM_SECONDS || vanishing >= Math.max(MASS_VANISHING_TRIPS, trips.length);
  for (const [key, held] of absent) {
    const trip = state.trip.get(key)?.value;
    if (!held.gone && trip) {
      state.calls.set(key, { ...held, gone: { trip, at: time, listedAt: previousTime, hasEnded: !isOutage } });
    } else if (!held.gone || time - held.gone.listedAt > NEAR_TERM_SECONDS) letGo(state, key, held, passages);
  }
  return passages;
}

/** When a feed stops for good, the trips that had left it will not be back. */
export function lastPassages(state: DifferState): Passage[] {
  const passages: Passage[] = [];
  for (const [key, held] of state.calls) if (held.gone) letGo(state, key, held, passages);
  return passages;
}
