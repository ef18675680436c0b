import { type Call, isImplausible, MINUTE, type TripUpdate } from '@linepulse/model';
import type { Timetable, TripMatch } from '@linepulse/timetable';
import { StopRelationship, type StopUpdate, type TripMessage, TripRelationship } from '../decode/messages.ts';
import { addedTwinKey, type Evidence, identifyTrip } from './identify.ts';
import { type Course, NearTermCalls, type Progress, type StrayStop, withoutStop } from './progress.ts';
import { timetabledCourse } from './timetabled.ts';

/** Feeds that list a single stop report the one just passed. */
const LONE_STOP_STANDS_SECONDS = 10 * MINUTE;
const UPCOMING_BEYOND_SECONDS = 15 * MINUTE;

const timeOf = (stop: StopUpdate): number | null => stop.departureTime ?? stop.arrivalTime;
const delayOf = (stop: StopUpdate): number | null => stop.departureDelay ?? stop.arrivalDelay;

const isPrediction = (stop: StopUpdate): boolean =>
  stop.relationship !== StopRelationship.skipped &&
  stop.relationship !== StopRelationship.noData &&
  (timeOf(stop) !== null || delayOf(stop) !== null);

/** Some feeds give every stop the sequence 0 or 1, so the number counts only if the next is higher. */
function isOrigin({ sequence }: StopUpdate, following: StopUpdate | undefined): boolean {
  if (sequence !== 0 && sequence !== 1) return false;
  return following === undefined || (following.sequence ?? 0) > sequence;
}

/** For a trip that has passed none of the stops it predicts. */
function statusAtFirstStop(first: StopUpdate, following: StopUpdate | undefined, delay: number | null, time: number) {
  const due = timeOf(first);
  const atOrigin = isOrigin(first, following);
  if (due === null) return atOrigin && first.sequence === 0 ? 'unknown' : 'running';
  if (due - time > UPCOMING_BEYOND_SECONDS) return 'upcoming';
  return atOrigin && due - Math.max(delay ?? 0, 0) > time ? 'upcoming' : 'running';
}

function stationOf(stopId: string | null, timetables: readonly Timetable[]): string | null {
  if (stopId === null) return null;
  return timetables.find(({ stops }) => stops.has(stopId))?.stops.get(stopId)?.station ?? stopId;
}

/** The timetables serve only to put the next stop in its station. */
function feedAloneProgress(message: TripMessage, time: number, timetables: readonly Timetable[]): Progress {
  const { stops } = message;
  const predictions = stops.filter(isPrediction);
  if (predictions.length === 0) {
    return message.delay === null ? withoutStop('unknown') : { ...withoutStop('running'), delay: message.delay };
  }
  const passedBefore = stops.length === 1 ? time - LONE_STOP_STANDS_SECONDS : time;
  const next = predictions.find((stop) => (timeOf(stop) ?? time) >= passedBefore);
  if (!next) return withoutStop(stops.at(-1)?.relationship === StopRelationship.noData ? 'unknown' : 'finished');

  const delay = delayOf(next) ?? message.delay;
  const status = next === predictions[0] ? statusAtFirstStop(next, predictions[1], delay, time) : 'running';
  if (status === 'unknown') return withoutStop(status);
  const predictedTime = delay === null ? timeOf(next) : null;
  return { status, stop: next.stopId, station: stationOf(next.stopId, timetables), delay, predictedTime };
}

function feedAloneCalls(stops: StopUpdate[], time: number): Call[] {
  const near = new NearTermCalls(time);
  for (const update of stops) {
    const { sequence, relationship, arrivalTime: arrival, departureTime: departure } = update;
    if (relationship === StopRelationship.noData || (sequence === null && update.stopId === null)) continue;
    if (relationship === StopRelationship.skipped) near.skip(update.stopId, sequence);
    else if (near.admits(arrival ?? departure) && !isImplausible(delayOf(update))) {
      near.calls.push({ stop: update.stopId, sequence, arrival, departure, skipped: false });
    }
  }
  return near.calls;
}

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
  if (match) return timetabledCourse(message, match, time);
  const progress = feedAloneProgress(message, time, timetables);
  return { progress, calls: feedAloneCalls(message.stops, time), unmatchedStops: [] };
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
