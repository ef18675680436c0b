import { hashText, snug } from '@linepulse/base';
import {
  type Call,
  NEAR_TERM_SECONDS,
  type PackedSnapshot,
  type Passage,
  type TripStatus,
  type TripUpdate,
} from '@linepulse/model';
import { FeedHabits } from './feed-habits.ts';
import { type DifferState, type HeldCalls, lastSnapshotNumber } from './state.ts';

const WITHDRAWN: readonly TripStatus[] = ['cancelled', 'deleted', 'implausible'];

/** Whether nothing about a call lies ahead. A skip never does. */
const isDue = ({ arrival, departure }: Call, time: number): boolean => (departure ?? arrival ?? time) <= time;

const sameCalls = (a: Call[], b: Call[]): boolean =>
  a.length === b.length &&
  a.every(({ stop, sequence, arrival, departure }, index) => {
    const other = b[index];
    return (
      stop === other?.stop && sequence === other.sequence && arrival === other.arrival && departure === other.departure
    );
  });

function isSameCall(a: Call, b: Call, { timetableId }: TripUpdate): boolean {
  if (timetableId !== null || a.stop === null || b.stop === null) return a.sequence === b.sequence;
  // A train may change platform. Some feeds number whichever stop comes next 0 or 1, which tells nothing.
  return a.stop === b.stop || (a.sequence === b.sequence && (a.sequence ?? 0) > 1);
}

/**
 * Of the calls that were about to be made, those that the trip has now left behind without a last word. A call also
 * leaves the list when its prediction slips beyond the near term, but then the trip is still heading for it,
 * or for the stop before.
 */
function droppedCalls({ ahead, lastPassed }: HeldCalls, trip: TripUpdate, time: number): Call[] {
  if (ahead.length === 0 || WITHDRAWN.includes(trip.status)) return [];
  const firstKept = ahead.findIndex(
    (call) => (call.stop !== null && call.stop === trip.stop) || trip.calls.some((now) => isSameCall(call, now, trip)),
  );
  if (firstKept >= 0) return ahead.slice(0, firstKept);
  if (trip.stop === null) return ahead.filter((call) => isDue(call, time));
  return trip.stop === lastPassed ? [] : ahead;
}

/** Fewer trips than this may well end together. */
const MASS_VANISHING_TRIPS = 5;
/** Several times the stops of the longest real trips. */
const MAX_CALLS = 1_000;

/** The part of a call that is no longer a forecast, if any. */
function pastPart(call: Call, time: number): Call | null {
  if (isDue(call, time)) return call;
  return call.arrival !== null && call.arrival <= time ? { ...call, departure: null } : null;
}

const mix = (hash: number, value: number | null): number => Math.imul(hash ^ (hash >>> 15) ^ (value ?? -1), 0x2c1b3c6d);
const digestOf = ({ stop, sequence, arrival, departure }: Call): number =>
  mix(mix(mix(hashText(stop ?? ''), sequence), arrival), departure);

/** Whether what is held ahead may still stand for what happened, this long after it was last listed. */
const isFresh = ({ ageSeconds }: HeldCalls, secondsSince: number): boolean =>
  (ageSeconds ?? 0) + secondsSince <= NEAR_TERM_SECONDS;

/** A trip that stays away has ended, and made the calls that were due when it went. */
function letGo(state: DifferState, key: string, held: HeldCalls, onPassage: (passage: Passage) => void): void {
  const { gone, ahead, vehicleId } = held;
  state.calls.delete(key);
  if (!gone?.hasEnded || !isFresh(held, gone.at - gone.listedAt)) return;
  const due = ahead.filter((call) => isDue(call, gone.at));
  if (due.length > 0) onPassage({ trip: gone.trip, vehicleId, source: 'prediction', calls: due });
}

const withoutTimes = (trip: TripUpdate): TripUpdate => ({
  ...trip,
  calls: trip.calls.filter(({ skipped }) => skipped),
});

/** Finds the stops that a snapshot shows to be passed or skipped, each said once and again when its times are revised. */
export class PassageFinder {
  /** When the feed last spoke. */
  readonly #previousTime: number;
  readonly #snapshotNumber: number;
  readonly #habits: FeedHabits;
  /** Trips that may only repeat the plan. Whether they do depends on the feed's other trips. */
  readonly #inDoubt: TripUpdate[] = [];
  private readonly time: number;

  /** It reads the last snapshot's counters, so it must be made before the diff begins. */
  constructor(
    private readonly state: DifferState,
    snapshot: Pick<PackedSnapshot, 'time' | 'tripsDigest'>,
    private readonly onPassage: (passage: Passage) => void,
  ) {
    this.time = snapshot.time;
    this.#habits = new FeedHabits(state.counters, snapshot);
    this.#previousTime = state.counters.get('time') ?? snapshot.time;
    this.#snapshotNumber = lastSnapshotNumber(state) + 1;
  }

  read(trip: TripUpdate): void {
    this.#habits.note(trip);
    if (trip.backing !== 'plan') this.#take(trip);
    else if (this.#habits.namesVehicles) this.#take(withoutTimes(trip));
    else this.#inDoubt.push(trip);
  }

  #take(trip: TripUpdate): void {
    const { state, time } = this;
    const held = state.calls.get(trip.key);
    if (!held && trip.calls.length === 0) return;
    const vehicleId = trip.vehicleId ?? held?.vehicleId ?? null;
    const knownUntil = this.#habits.knownUntil(trip);
    const now: HeldCalls = {
      told: [],
      ahead: [],
      lastPassed: null,
      vehicleId,
      ageSeconds: 0,
      gone: undefined,
      listedIn: this.#snapshotNumber,
    };
    const reported: Call[] = [];
    for (const call of trip.calls.length > MAX_CALLS ? trip.calls.slice(-MAX_CALLS) : trip.calls) {
      const past = pastPart(call, knownUntil);
      if (past !== call) now.ahead.push(call);
      if (!past) continue;
      const digest = digestOf(past);
      if (held?.told[now.told.length] !== digest && !held?.told.includes(digest)) reported.push(past);
      now.told.push(digest);
      if (past === call) now.lastPassed = call.stop;
    }
    if (now.ahead.length > 0) now.ageSeconds = time - knownUntil;

    const wasWatched = held && isFresh(held, time - (held.gone?.listedAt ?? this.#previousTime));
    const predicted = wasWatched ? droppedCalls(held, trip, time) : [];
    if (predicted.length > 0) this.onPassage({ trip, vehicleId, source: 'prediction', calls: predicted });
    if (reported.length > 0) this.onPassage({ trip, vehicleId, source: 'reported', calls: reported });

    if (trip.calls.length === 0) state.calls.delete(trip.key);
    else if (!held || held.gone) state.calls.set(trip.key, { ...now, told: snug(now.told), ahead: snug(now.ahead) });
    else if (revise(held, now)) state.calls.touch(trip.key);
  }

  /** Adds what the trips that were not read leave behind. It needs their last values, so it comes before the sweep. */
  finish(tripCount: number): void {
    const { state, time } = this;
    for (const trip of this.#inDoubt) this.#take(this.#habits.namesVehicles ? withoutTimes(trip) : trip);
    this.#habits.finish();
    const absent: [string, HeldCalls][] = [];
    for (const record of state.calls) if (record[1].listedIn !== this.#snapshotNumber) absent.push(record);
    const vanishing = absent.filter(([, held]) => !held.gone).length;
    const listedAt = this.#previousTime;
    const isOutage = time - listedAt > NEAR_TERM_SECONDS || vanishing >= Math.max(MASS_VANISHING_TRIPS, tripCount);
    for (const [key, held] of absent) {
      const trip = state.trip.get(key)?.value;
      if (!held.gone && trip)
        state.calls.set(key, { ...held, gone: { trip, at: time, listedAt, hasEnded: !isOutage } });
      else if (!held.gone || time - held.gone.listedAt > NEAR_TERM_SECONDS) letGo(state, key, held, this.onPassage);
    }
  }
}

/** Takes over only what differs, so that the rest stays where it lies in memory. Says whether anything did. */
function revise(held: HeldCalls, now: HeldCalls): boolean {
  held.listedIn = now.listedIn;
  const isToldAnew =
    held.told.length !== now.told.length || now.told.some((digest, index) => digest !== held.told[index]);
  const isAheadAnew = !sameCalls(held.ahead, now.ahead);
  if (!isToldAnew && !isAheadAnew && held.vehicleId === now.vehicleId && held.ageSeconds === now.ageSeconds)
    return false;
  held.ageSeconds = now.ageSeconds;
  if (isToldAnew) held.told = snug(now.told);
  if (isAheadAnew) held.ahead = snug(now.ahead);
  if (held.lastPassed !== now.lastPassed) held.lastPassed = now.lastPassed;
  if (held.vehicleId !== now.vehicleId) held.vehicleId = now.vehicleId;
  return true;
}

/** When a feed stops for good, the trips that had left it will not be back. */
export function findLastPassages(state: DifferState, onPassage: (passage: Passage) => void): void {
  for (const [key, held] of state.calls) if (held.gone) letGo(state, key, held, onPassage);
}
