import { type Call, isImplausible, serviceDayStart, type TripUpdate } from '@linepulse/model';
import type { Timetable, TripMatch } from '@linepulse/timetable';
import { type StopUpdate, type TripMessage, TripRelationship } from '../decode/messages.ts';
import { feedAloneCalls, timetabledCalls } from './calls.ts';
import { delayOf, feedAloneProgress, timeOf } from './feed-alone.ts';
import { addedTwinKey, identifyTrip } from './identify.ts';
import { matchStops, type StrayStop } from './match-stops.ts';
import { type Progress, withoutStop } from './progress.ts';
import type { Evidence } from './service-date.ts';
import { timetabledProgress } from './timetabled.ts';

/** A trip, with what was noticed on the way to it. */
export interface TripReading {
  trip: TripUpdate;
  /** The update's own timestamp. */
  time: number | null;
  evidence: Evidence['kind'];
  isUnmatched: boolean;
  unmatchedStops: StrayStop[];
  implausibleDelay: number | null;
  twinKey: string | null;
}

interface Course {
  progress: Progress;
  calls: Call[];
  unmatchedStops: StrayStop[];
}

function evidenceOf(stops: StopUpdate[], time: number): Evidence {
  const timed = stops.find((stop) => timeOf(stop) !== null);
  if (timed) return { time: timed.arrivalTime ?? timed.departureTime ?? time, kind: 'stop-time' };
  return { time, kind: stops.some((stop) => delayOf(stop) !== null) ? 'stop-delays' : 'none' };
}

function courseOf(
  message: TripMessage,
  match: TripMatch | null,
  time: number,
  timetables: readonly Timetable[],
): Course {
  const { relationship } = message.trip;
  if (relationship === TripRelationship.canceled || relationship === TripRelationship.deleted) {
    const status = relationship === TripRelationship.canceled ? 'cancelled' : 'deleted';
    return { progress: withoutStop(status), calls: [], unmatchedStops: [] };
  }
  if (!match) {
    const progress = feedAloneProgress(message, time, timetables);
    return { progress, calls: feedAloneCalls(message.stops, time), unmatchedStops: [] };
  }
  const { updateOfCall, unmatched } = matchStops(match, message.stops);
  const dayStart = serviceDayStart(match.serviceDate, match.timetable.timeZone);
  const run = { planned: match.planned, dayStart, updateOfCall };
  const progress = timetabledProgress(run, message.delay, time);
  const calls = progress.status === 'cancelled' ? [] : timetabledCalls(run, time);
  return { progress, calls, unmatchedStops: unmatched };
}

/** Null for an update that does not say which trip it is about. */
export function readTrip(message: TripMessage, time: number, timetables: readonly Timetable[]): TripReading | null {
  const evidence = evidenceOf(message.stops, time);
  const identity = identifyTrip(message, evidence, timetables);
  if (!identity) return null;
  const { instance, match, isUnmatched } = identity;
  const { progress, calls, unmatchedStops } = courseOf(message, match, time, timetables);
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
    status: shown.status,
    stop: shown.stop,
    station: shown.station,
    delay: shown.delay,
    predictedTime: shown.predictedTime,
    vehicleId: message.vehicleId,
    calls: implausibleDelay === null ? calls : [],
  };
  const twinKey = addedTwinKey(message, instance);
  return {
    trip,
    time: message.timestamp,
    evidence: evidence.kind,
    isUnmatched,
    unmatchedStops,
    implausibleDelay,
    twinKey,
  };
}
