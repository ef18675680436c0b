import type { Trip } from '@linepulse/model';
import type { Timetables } from '@linepulse/timetable';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { predictedTimeOf } from '../calls.ts';
import type { Outlook } from '../outlook.ts';
import type { Run, RunCall } from '../run.ts';
import { asKnown, isKnownStop } from './known.ts';
import { descriptorOf, uniqueIds } from './message.ts';

const { CANCELED, DELETED, DUPLICATED, NEW, ADDED, REPLACEMENT } =
  bindings.transit_realtime.TripDescriptor.ScheduleRelationship;
const { SCHEDULED, SKIPPED, NO_DATA } = bindings.transit_realtime.TripUpdate.StopTimeUpdate.ScheduleRelationship;

const isPredicted = ({ arrival, departure, delay }: RunCall) => (arrival ?? departure ?? delay) !== null;

/**
 * The calls of a timetabled trip from the first that a reader needs. One that was made early stays until its planned
 * time, or readers would take it for still to come.
 */
function timetabledCalls({ calls, callsBehind, said }: Run, trip: Trip, time: number): RunCall[] {
  const left = calls[callsBehind - 1];
  const ahead = calls.slice(callsBehind);
  if (left?.plannedDeparture && left.plannedDeparture >= time) {
    const by = Math.min(left.plannedDeparture + (trip.delay ?? 0), said?.asOf ?? time, time - 1);
    ahead.unshift({ ...left, arrival: by, departure: by });
  }
  const isNeeded = (call: RunCall) =>
    (call.isSkipped || call.assignedStop !== null || isPredicted(call)) &&
    Math.max(call.plannedDeparture ?? 0, predictedTimeOf(call) ?? 0) >= time;
  const first = ahead.findIndex(isNeeded);
  // One `NO_DATA` speaks for all that follow it.
  const isImplied = (call: RunCall, before: RunCall | undefined) =>
    [call, before].every((each) => each && !isPredicted(each) && !each.isSkipped) && call.assignedStop === null;
  return first < 0 ? [] : ahead.slice(first).filter((call, place, kept) => !isImplied(call, kept[place - 1]));
}

/** The calls of a trip that is read from the feed alone, each named once and none out of order. */
function listedCalls({ calls }: Run, trip: Trip, time: number): RunCall[] {
  const named = calls.filter((call, place) => {
    const next = calls[place + 1];
    const isRepeated = next?.stop === call.stop && (call.stop !== null || next.sequence === call.sequence);
    return (call.stop ?? call.sequence) !== null && !isRepeated;
  });
  const isOrdered = named.every(({ sequence }, place) => (sequence ?? -1) > (named[place - 1]?.sequence ?? -1));
  const sound = isOrdered ? named : named.flatMap((call) => (call.stop === null ? [] : { ...call, sequence: null }));
  const first = sound.findIndex(
    ({ arrival, departure }) => Math.max(departure ?? arrival ?? time, arrival ?? 0) >= time,
  );
  // A feed that lists one stop reports the one just passed.
  return first >= 0 ? sound.slice(first) : trip.status === 'running' ? sound.slice(-1) : [];
}

/** Times that run backward are raised to the one before. */
function stopTimeUpdates(calls: RunCall[], { trip }: Run, hasOwnPlan: boolean): Rt.TripUpdate.IStopTimeUpdate[] {
  let latest = 0;
  return calls.map((call) => {
    const { stop, assignedStop, sequence, plannedArrival, plannedDeparture, isLast, isSkipped } = call;
    function event(expected: number | null, planned: number | null): Rt.TripUpdate.IStopTimeEvent | null {
      const scheduledTime = hasOwnPlan ? planned : null;
      if (expected === null) return scheduledTime === null ? null : { scheduledTime };
      const time = Math.max(expected, latest);
      if (!isSkipped) latest = time;
      const delay = planned === null ? (call.delay === null ? null : call.delay + time - expected) : time - planned;
      return { time, delay, scheduledTime };
    }
    const reaches =
      call.arrival === null ? null : Math.min(call.arrival, isLast ? Infinity : (call.departure ?? Infinity));
    const arrival = event(isLast ? (reaches ?? call.departure) : reaches, plannedArrival);
    const hasOnlyDelay = call.delay !== null && (call.arrival ?? call.departure) === null;
    const departure = hasOnlyDelay ? { delay: call.delay } : isLast ? null : event(call.departure, plannedDeparture);
    const isMoved = assignedStop !== null && sequence !== null && trip.timetableId !== null;
    return {
      stopSequence: sequence,
      stopId: isMoved ? null : (assignedStop ?? stop),
      arrival,
      departure,
      scheduleRelationship: isSkipped ? SKIPPED : isPredicted(call) ? SCHEDULED : NO_DATA,
      stopTimeProperties: isMoved ? { assignedStopId: assignedStop } : null,
    };
  });
}

function atKnownStops(run: Run, around: Timetables): Run {
  if (run.trip.timetableId !== null && run.calls.every(({ assignedStop }) => assignedStop === null)) return run;
  const calls = run.calls
    .map((call) => (isKnownStop(call.assignedStop, around) ? call : { ...call, assignedStop: null }))
    .filter(({ stop, assignedStop }) => isKnownStop(assignedStop ?? stop, around));
  return { ...run, calls };
}

function tripUpdateOf(trip: Trip, run: Run, outlook: Outlook, time: number): Rt.ITripUpdate | null {
  const named = descriptorOf(trip, outlook.timetables);
  if (trip.status === 'deleted') return { trip: { ...named, scheduleRelationship: DELETED } };
  const isTimetabled = trip.timetableId !== null;
  const isCancelled = trip.status === 'cancelled';
  if (isCancelled && !trip.added) {
    // Without a plan, only the feed can tell where it would have called.
    const stopTimeUpdate = run.plan ? [] : stopTimeUpdates(listedCalls(run, trip, time), run, false);
    return { trip: { ...named, scheduleRelationship: CANCELED }, stopTimeUpdate };
  }
  // An extra trip is cancelled by skipping all its stops.
  const calls = isCancelled
    ? run.calls.map((call) => ({ ...call, isSkipped: true }))
    : (isTimetabled ? timetabledCalls : listedCalls)(run, trip, time);
  if (!calls.some((call) => call.isSkipped || call.assignedStop !== null || isPredicted(call))) return null;
  const hasPlannedTimes = calls.some((call) => (call.plannedArrival ?? call.plannedDeparture) !== null);
  if (named.scheduleRelationship === ADDED && (hasPlannedTimes || isCancelled)) named.scheduleRelationship = NEW;
  const hasOwnPlan = named.scheduleRelationship === NEW || named.scheduleRelationship === REPLACEMENT;
  const stopTimeUpdate = stopTimeUpdates(calls, run, hasOwnPlan);
  if (named.scheduleRelationship !== DUPLICATED) return { trip: named, stopTimeUpdate };
  const { tripId, startDate, startTime, ...rest } = named;
  return { trip: { ...rest, tripId: trip.copyOf }, tripProperties: { tripId, startDate, startTime }, stopTimeUpdate };
}

/**
 * One update for each trip that there is something to say of.
 *
 * @param time that of the header
 */
export function* tripUpdateEntities(
  outlook: Outlook,
  time: number,
  vehicleIdOf: (run: Run) => string | null,
): Iterable<Rt.IFeedEntity> {
  const unique = uniqueIds();
  for (const word of outlook.words()) {
    const trip = asKnown(word.trip, outlook.timetables);
    // No reader knows of a trip that is deleted and not in the timetable.
    if (!trip || (trip.status === 'deleted' && trip.added !== word.trip.added)) continue;
    const run = atKnownStops(word.run(), outlook.timetables);
    const tripUpdate = tripUpdateOf(trip, run, outlook, time);
    if (!tripUpdate) continue;
    const id = vehicleIdOf(run);
    tripUpdate.vehicle = id === null ? null : { id };
    tripUpdate.timestamp = Math.min(run.said?.asOf ?? time, time);
    yield { id: unique(word.trip.key), tripUpdate };
  }
}
