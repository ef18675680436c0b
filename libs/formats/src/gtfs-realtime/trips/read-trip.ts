import { isImplausible, parseStartDate, type TripStatus, type TripUpdate } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { type StopUpdate, type TripMessage, TripRelationship } from '../decode/messages.ts';
import { delayOf, feedAloneCourse, feedAloneExpectations, timeOf } from './feed-alone.ts';
import type { Contradiction, Match } from './find-plan.ts';
import { addedTwinKey, identifyTrip } from './identify.ts';
import { type Course, type ExpectedCall, type StrayStop, withoutStop } from './progress.ts';
import type { Evidence } from './service-date.ts';
import { timetabledCourse, timetabledExpectations } from './timetabled.ts';

/** A trip, with what was noticed on the way to it. */
export interface TripReading {
  trip: TripUpdate;
  /** The update's own timestamp. */
  time: number | null;
  evidence: Evidence['kind'];
  isUnmatched: boolean;
  /** It runs a day after the date sent, as its planned times lost a day at midnight. */
  isWrapped: boolean;
  /** With the trip id that was sent. */
  contradiction: { kind: Contradiction; tripId: string | null } | null;
  unmatchedStops: StrayStop[];
  implausibleDelay: number | null;
  twinKey: string | null;
}

function evidenceOf(stops: StopUpdate[], time: number): Evidence {
  const timed = stops.find((stop) => timeOf(stop) !== null);
  if (timed) return { time: timed.arrivalTime ?? timed.departureTime ?? time, kind: 'stop-time' };
  return { time, kind: stops.some((stop) => delayOf(stop) !== null) ? 'stop-delays' : 'none' };
}

function courseOf(
  message: TripMessage,
  match: Match | null,
  time: number,
  timetables: readonly Timetable[],
  isSampled: boolean,
): Course {
  const { relationship } = message.trip;
  if (relationship === TripRelationship.canceled || relationship === TripRelationship.deleted) {
    const status = relationship === TripRelationship.canceled ? 'cancelled' : 'deleted';
    return { progress: withoutStop(status), calls: [], repeatsPlan: false, unmatchedStops: [] };
  }
  return match
    ? timetabledCourse(message, match, time, isSampled)
    : feedAloneCourse(message, time, timetables, isSampled);
}

/** Null for an update that does not say which trip it is about. */
export function readTrip(
  message: TripMessage,
  time: number,
  timetables: readonly Timetable[],
  isSampled = false,
): TripReading | null {
  const evidence = evidenceOf(message.stops, time);
  const identity = identifyTrip(message, evidence, timetables);
  if (!identity) return null;
  const { instance, match, isUnmatched } = identity;
  const course = courseOf(message, match, time, timetables, isSampled);
  const { progress, calls, repeatsPlan, unmatchedStops } = course;
  const implausibleDelay = isImplausible(progress.delay) ? progress.delay : null;
  const shown = implausibleDelay === null ? progress : withoutStop('implausible');
  // Spelled out, as spreading two objects into one costs more than all the rules above.
  const trip: TripUpdate = {
    key: instance.key,
    tripId: instance.tripId,
    serviceDate: instance.serviceDate,
    startTime: instance.startTime,
    line: instance.line,
    direction: instance.direction,
    timetableId: instance.timetableId,
    added: instance.added,
    copyOf: instance.copyOf,
    isReplacement: instance.isReplacement,
    status: shown.status,
    stop: shown.stop,
    station: shown.station,
    delay: shown.delay,
    predictedTime: shown.predictedTime,
    vehicleId: message.vehicleId,
    updatedAt: message.timestamp ?? undefined,
    backing: message.hasVehicle ? 'vehicle' : repeatsPlan ? 'plan' : undefined,
    calls: implausibleDelay === null ? calls : [],
    samples: implausibleDelay === null ? course.samples : undefined,
    sampledStops: course.sampledStops,
  };
  const twinKey = addedTwinKey(message, instance);
  return {
    trip,
    time: message.timestamp,
    evidence: evidence.kind,
    isUnmatched,
    isWrapped:
      match?.shiftSeconds === 0 && match.serviceDate > (parseStartDate(message.trip.startDate) ?? match.serviceDate),
    contradiction: match?.contradiction ? { kind: match.contradiction, tripId: message.trip.tripId } : null,
    unmatchedStops,
    implausibleDelay,
    twinKey,
  };
}

/** What an update says of each call of its trip. Of a trip with an implausible delay, no time is believed. */
export function readExpectedCalls(
  message: TripMessage,
  status: TripStatus,
  time: number,
  timetables: readonly Timetable[],
): ExpectedCall[] {
  const match = identifyTrip(message, evidenceOf(message.stops, time), timetables)?.match;
  const calls = match ? timetabledExpectations(message, match) : feedAloneExpectations(message);
  return status === 'implausible'
    ? calls.map((call) => ({ ...call, arrival: null, departure: null, delay: null }))
    : calls;
}
