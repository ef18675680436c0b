import { at, getOrCreate } from '@linepulse/base';
import { type Call, isImplausible, SampleWriter, serviceDayStart } from '@linepulse/model';
import { type Pattern, type PlannedTrip, secondsAt, type Timetable, type TripMatch } from '@linepulse/timetable';
import { isServed, StopRelationship, type StopUpdate, type TripMessage } from '../decode/messages.ts';
import type { Match } from './find-plan.ts';
import {
  type Course,
  type ExpectedCall,
  NearTermCalls,
  type Progress,
  type StrayStop,
  withoutStop,
} from './progress.ts';

// A call is a place in the trip's pattern: a loop calls at one stop twice.

interface PatternIndex {
  callOfSequence: Map<number, number>;
  callsOfStation: Map<string, number[]>;
}

const indexes = new WeakMap<Pattern, PatternIndex>();

function indexOf(pattern: Pattern): PatternIndex {
  let index = indexes.get(pattern);
  if (!index) {
    const callsOfStation = new Map<string, number[]>();
    for (const [call, stop] of pattern.stops.entries()) getOrCreate(callsOfStation, stop.station, () => []).push(call);
    index = { callOfSequence: new Map(pattern.sequences.map((sequence, call) => [sequence, call])), callsOfStation };
    indexes.set(pattern, index);
  }
  return index;
}

const stationOf = (timetable: Timetable, stopId: string): string => timetable.stops.get(stopId)?.station ?? stopId;

const callsAt = ({ timetable, planned }: TripMatch, stopId: string): number[] =>
  indexOf(planned.pattern).callsOfStation.get(stationOf(timetable, stopId)) ?? [];

function callBySequence({ timetable, planned }: TripMatch, update: StopUpdate, lastCall: number): number | undefined {
  const { sequence } = update;
  if (sequence === null) return undefined;
  const { pattern } = planned;
  const call =
    pattern.sequences[lastCall + 1] === sequence ? lastCall + 1 : indexOf(pattern).callOfSequence.get(sequence);
  if (call === undefined || update.isAt(pattern.stopIds[call] ?? '')) return call;
  const { stopId } = update;
  if (stopId === null || stopId === update.assignedStopId) return call;
  return pattern.stops[call]?.station === stationOf(timetable, stopId) ? call : undefined;
}

function preferring(calls: number[], isBetter: (call: number) => boolean): number[] {
  const better = calls.filter(isBetter);
  return better.length > 0 ? better : calls;
}

/** The instant that the planned times count from. */
const dayStartOf = ({ serviceDate, timetable, shiftSeconds }: Match): number =>
  serviceDayStart(serviceDate, timetable.timeZone) + shiftSeconds;

function callInLoop(match: Match, calls: number[], update: StopUpdate, next: StopUpdate | undefined): number {
  const { planned } = match;
  const lastCallOfNext = (next?.stopId ? callsAt(match, next.stopId).at(-1) : undefined) ?? -1;
  const atTheVeryStop = preferring(calls, (call) => at(planned.pattern.stops, call).id === update.stopId);
  const leadingOn = preferring(atTheVeryStop, (call) => call < lastCallOfNext);
  const time = update.departureTime ?? update.arrivalTime;
  if (time === null) return at(leadingOn, 0);
  const seconds = time - dayStartOf(match);
  const gap = (call: number) => Math.abs(at(planned.departures, call) - seconds);
  return leadingOn.reduce((nearest, call) => (gap(call) < gap(nearest) ? call : nearest));
}

function callByStation(match: Match, update: StopUpdate, next: StopUpdate | undefined, lastCall: number) {
  if (update.stopId === null) return undefined;
  const calls = callsAt(match, update.stopId);
  const ahead = (calls[0] ?? 0) > lastCall ? calls : calls.filter((call) => call > lastCall);
  return ahead.length > 1 ? callInLoop(match, ahead, update, next) : ahead[0];
}

function matchStops(match: Match, updates: StopUpdate[]) {
  const updateOfCall = new Array<StopUpdate | undefined>(match.planned.pattern.sequences.length);
  const unmatched: StrayStop[] = [];
  let lastCall = -1;
  let position = 0;
  for (const update of updates) {
    position++;
    const call = callBySequence(match, update, lastCall) ?? callByStation(match, update, updates[position], lastCall);
    if (call === undefined) {
      unmatched.push({ stopId: update.stopId, sequence: update.sequence });
    } else {
      updateOfCall[call] = update;
      lastCall = call;
    }
  }
  return { updateOfCall, unmatched };
}

/** A timetabled trip on its day, with what the feed says of each call. */
interface UpdatedTrip {
  planned: PlannedTrip;
  /** The instant that the planned times count from. */
  dayStart: number;
  /** One place for each call of the trip. */
  updateOfCall: (StopUpdate | undefined)[];
}

const isLastCall = ({ updateOfCall }: UpdatedTrip, call: number): boolean => call === updateOfCall.length - 1;

/** A time outranks a delay, which many feeds leave at 0 or measure against another timetable. */
const eventDelay = (time: number | null, delay: number | null, plannedTime: number): number | null =>
  time === null ? delay : time - plannedTime;

const arrivalDelay = ({ planned, dayStart }: UpdatedTrip, call: number, update: StopUpdate): number | null =>
  eventDelay(update.arrivalTime, update.arrivalDelay, dayStart + secondsAt(planned.arrivals, call));

const departureDelay = ({ planned, dayStart }: UpdatedTrip, call: number, update: StopUpdate): number | null =>
  eventDelay(update.departureTime, update.departureDelay, dayStart + secondsAt(planned.departures, call));

/** A planned wait takes up the delay of an arrival, as far as the next call shows that it does. */
function afterWait(trip: UpdatedTrip, call: number, delay: number): number {
  const wait = secondsAt(trip.planned.departures, call) - secondsAt(trip.planned.arrivals, call);
  const next = wait > 0 ? trip.updateOfCall[call + 1] : undefined;
  const nextDelay = next && isServed(next) ? arrivalDelay(trip, call + 1, next) : null;
  return nextDelay !== null && nextDelay < delay ? Math.max(nextDelay, delay - wait) : delay;
}

/** The delay that an update itself gives a call. */
function ownDelay(trip: UpdatedTrip, call: number, update: StopUpdate): number | null {
  if (isLastCall(trip, call)) return arrivalDelay(trip, call, update) ?? departureDelay(trip, call, update);
  const departure = departureDelay(trip, call, update);
  if (departure !== null) return departure;
  const arrival = arrivalDelay(trip, call, update);
  return arrival === null ? null : afterWait(trip, call, arrival);
}

function plannedTime(trip: UpdatedTrip, call: number): number {
  return trip.dayStart + secondsAt(isLastCall(trip, call) ? trip.planned.arrivals : trip.planned.departures, call);
}

/** @param delay the one that is carried to the call, which an arrival of its own overrules */
function expectedArrival(trip: UpdatedTrip, call: number, delay: number): number {
  const update = trip.updateOfCall[call];
  const own = update && isServed(update) ? arrivalDelay(trip, call, update) : null;
  return trip.dayStart + secondsAt(trip.planned.arrivals, call) + (own ?? delay);
}

function headingFor({ planned, dayStart }: UpdatedTrip, call: number, delay: number, time: number): Progress {
  const { id, station } = at(planned.pattern.stops, call);
  const leavesAt = dayStart + secondsAt(planned.departures, 0) + Math.min(delay, 0);
  return { status: leavesAt > time ? 'upcoming' : 'running', stop: id, station, delay, predictedTime: null };
}

/** A time that the timetable leaves blank is each reader's own guess, and proves nothing. */
const isOnPlan = (trip: UpdatedTrip): boolean =>
  trip.updateOfCall.every(
    (update, call) =>
      !update ||
      !isServed(update) ||
      trip.planned.pattern.timings[call] === 'interpolated' ||
      (!arrivalDelay(trip, call, update) && !departureDelay(trip, call, update)),
  );

/** Takes delays along a trip, from each call that has its own to those that have none. */
class Carry {
  constructor(
    public delay: number | null,
    /** The trip-level delay holds up to the first stop that has its own. */
    private fallback = delay,
  ) {}

  /** Moves on to the next call. False if that is skipped, and the delay passes over it. */
  reach(trip: UpdatedTrip, call: number): boolean {
    const update = trip.updateOfCall[call];
    if (update?.relationship === StopRelationship.skipped) return false;
    const own = update && isServed(update) ? ownDelay(trip, call, update) : null;
    if (own !== null) this.fallback = null;
    this.delay = own ?? (update?.relationship === StopRelationship.noData ? this.fallback : this.delay);
    return true;
  }
}

/** Carries delays forward along the trip until it reaches a stop that is still to come at `time`. */
function timetabledProgress(trip: UpdatedTrip, tripDelay: number | null, time: number): Progress {
  const carry = new Carry(tripDelay);
  let callsAnywhere = false;
  for (let call = 0; call < trip.updateOfCall.length; call++) {
    if (!carry.reach(trip, call)) continue;
    callsAnywhere = true;
    const { delay } = carry;
    if (delay !== null && plannedTime(trip, call) + delay >= time) return headingFor(trip, call, delay, time);
  }
  if (!callsAnywhere) return withoutStop('cancelled');
  return withoutStop(carry.delay === null ? 'unknown' : 'finished');
}

function timetabledCalls(trip: UpdatedTrip, time: number, hasVehicle: boolean): Call[] {
  const { planned, dayStart, updateOfCall } = trip;
  const { stopIds, sequences } = planned.pattern;
  const near = new NearTermCalls(time, hasVehicle);
  const delayed = (plannedSeconds: ArrayLike<number>, call: number, delay: number | null) =>
    delay === null ? null : dayStart + secondsAt(plannedSeconds, call) + delay;

  for (let call = 0; call < updateOfCall.length; call++) {
    const update = updateOfCall[call];
    if (!update || update.relationship === StopRelationship.noData) continue;
    const arrival = update.arrivalTime ?? delayed(planned.arrivals, call, update.arrivalDelay);
    const departure = update.departureTime ?? delayed(planned.departures, call, update.departureDelay);
    if (update.relationship === StopRelationship.skipped) near.skip(stopIds[call] ?? null, sequences[call] ?? null);
    else if (near.admits(arrival ?? departure, update) && !isImplausible(ownDelay(trip, call, update))) {
      near.calls.push({
        stop: stopIds[call] ?? null,
        sequence: sequences[call] ?? null,
        arrival,
        departure,
        skipped: false,
        // Calls of one shape are packed faster.
        plannedArrival: undefined,
        plannedDeparture: undefined,
      });
    }
  }
  return near.calls;
}

/** The arrivals that `timetabledExpectations` gives, and the first departure, without an object for each. */
function timetabledSamples(trip: UpdatedTrip, tripDelay: number | null, time: number): string | undefined {
  const [carry, samples] = [new Carry(tripDelay), new SampleWriter(time)];
  for (let call = 0; call < trip.updateOfCall.length; call++) {
    if (!carry.reach(trip, call) || carry.delay === null) continue;
    samples.add(call, call === 0 ? plannedTime(trip, 0) + carry.delay : expectedArrival(trip, call, carry.delay));
  }
  return samples.text;
}

export function timetabledCourse(message: TripMessage, match: Match, time: number, isSampled: boolean): Course {
  const { updateOfCall, unmatched } = matchStops(match, message.stops);
  const trip = { planned: match.planned, dayStart: dayStartOf(match), updateOfCall };
  const progress = timetabledProgress(trip, message.delay, time);
  const calls = progress.status === 'cancelled' ? [] : timetabledCalls(trip, time, message.hasVehicle);
  const repeatsPlan = !message.hasVehicle && calls.length > 0 && isOnPlan(trip);
  const samples = isSampled ? timetabledSamples(trip, message.delay, time) : undefined;
  return { progress, calls, repeatsPlan, unmatchedStops: unmatched, samples };
}

/** Every call of the trip, with the delay that is carried to it. */
export function timetabledExpectations(message: TripMessage, match: Match): ExpectedCall[] {
  const { planned } = match;
  const trip = { planned, dayStart: dayStartOf(match), updateOfCall: matchStops(match, message.stops).updateOfCall };
  const carry = new Carry(message.delay);
  return planned.pattern.stopIds.map((stop, call) => {
    const update = trip.updateOfCall[call];
    const isSkipped = !carry.reach(trip, call);
    const delay = isSkipped ? null : carry.delay;
    const plannedArrival = trip.dayStart + secondsAt(planned.arrivals, call);
    const plannedDeparture = trip.dayStart + secondsAt(planned.departures, call);
    return {
      stop,
      assignedStop: update?.assignedStopId ?? null,
      sequence: at(planned.pattern.sequences, call),
      plannedArrival,
      plannedDeparture,
      arrival: delay === null ? null : expectedArrival(trip, call, delay),
      departure: delay === null ? null : plannedDeparture + delay,
      delay,
      isSkipped,
    };
  });
}
