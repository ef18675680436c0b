import { at } from '@linepulse/base';
import { type Call, isImplausible, isSampled, MINUTE, type SampledStop, SampleWriter } from '@linepulse/model';
import { stationOf, type Timetable } from '@linepulse/timetable';
import { StopRelationship, type StopUpdate, type TripMessage, TripRelationship } from '../decode/messages.ts';
import { type Course, type ExpectedCall, NearTermCalls, type Progress, withoutStop } from './progress.ts';

/** Feeds that list a single stop report the one just passed. */
const LONE_STOP_STANDS_SECONDS = 10 * MINUTE;
const UPCOMING_BEYOND_SECONDS = 15 * MINUTE;

const lateness = (time: number | null, scheduled: number | null): number | null =>
  time === null || scheduled === null ? null : time - scheduled;

export const timeOf = (stop: StopUpdate): number | null => stop.departureTime ?? stop.arrivalTime;
export const delayOf = (stop: StopUpdate): number | null =>
  lateness(stop.departureTime, stop.scheduledDeparture) ??
  lateness(stop.arrivalTime, stop.scheduledArrival) ??
  stop.departureDelay ??
  stop.arrivalDelay;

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

/** The timetables serve only to put the next stop in its station. */
function feedAloneProgress(message: TripMessage, time: number, timetables: readonly Timetable[]): Progress {
  const { stops } = message;
  const predictions = stops.filter(isPrediction);
  if (predictions.length === 0) {
    if (message.delay !== null) return { ...withoutStop('running'), delay: message.delay };
    const skipsAll = stops.length > 0 && stops.every(({ relationship }) => relationship === StopRelationship.skipped);
    return withoutStop(skipsAll && message.trip.relationship === TripRelationship.new ? 'cancelled' : 'unknown');
  }
  const passedBefore = stops.length === 1 ? time - LONE_STOP_STANDS_SECONDS : time;
  const next = predictions.find((stop) => (timeOf(stop) ?? time) >= passedBefore);
  if (!next) return withoutStop(stops.at(-1)?.relationship === StopRelationship.noData ? 'unknown' : 'finished');

  const delay = delayOf(next) ?? message.delay;
  const status = next === predictions[0] ? statusAtFirstStop(next, predictions[1], delay, time) : 'running';
  if (status === 'unknown') return withoutStop(status);
  const predictedTime = delay === null ? timeOf(next) : null;
  const stop = next.stopId;
  const station = stop === null ? null : stationOf(stop, { inUse: timetables });
  return { status, stop, station, delay, predictedTime };
}

function feedAloneCalls({ stops, hasVehicle }: TripMessage, time: number): Call[] {
  const near = new NearTermCalls(time, hasVehicle);
  for (const update of stops) {
    const { sequence, relationship, arrivalTime: arrival, departureTime: departure } = update;
    if (relationship === StopRelationship.noData || (sequence === null && update.stopId === null)) continue;
    if (relationship === StopRelationship.skipped) near.skip(update.stopId, sequence);
    else if (near.admits(arrival ?? departure, update) && !isImplausible(delayOf(update))) {
      const plannedArrival = update.scheduledArrival ?? undefined;
      const plannedDeparture = update.scheduledDeparture ?? undefined;
      near.calls.push({
        stop: update.stopId,
        sequence,
        arrival,
        departure,
        skipped: false,
        plannedArrival,
        plannedDeparture,
      });
    }
  }
  return near.calls;
}

const isOnPlan = (stop: StopUpdate): boolean => !isPrediction(stop) || delayOf(stop) === 0;

function feedAloneSamples(message: TripMessage, time: number): Pick<Course, 'samples' | 'sampledStops'> {
  const samples = new SampleWriter(time);
  const stops: SampledStop[] = [];
  for (const [place, { stop, sequence, arrival, departure, isSkipped }] of feedAloneExpectations(message).entries()) {
    const isFirst = place === 0 && message.stops.length > 1 && isOrigin(at(message.stops, 0), message.stops[1]);
    const isDeparture = arrival === null || (isFirst && departure !== null);
    const predicted = isDeparture ? departure : arrival;
    if (isSkipped || (stop ?? sequence) === null || predicted === null || !isSampled(predicted, time)) continue;
    samples.add(stops.push([stop, sequence, isDeparture]) - 1, predicted);
  }
  return stops.length > 0 ? { samples: samples.text, sampledStops: JSON.stringify(stops) } : {};
}

export function feedAloneCourse(
  message: TripMessage,
  time: number,
  timetables: readonly Timetable[],
  givesSamples: boolean,
): Course {
  const progress = feedAloneProgress(message, time, timetables);
  const calls = progress.status === 'cancelled' ? [] : feedAloneCalls(message, time);
  const repeatsPlan = !message.hasVehicle && calls.length > 0 && message.stops.every(isOnPlan);
  return { progress, calls, repeatsPlan, unmatchedStops: [], ...(givesSamples && feedAloneSamples(message, time)) };
}

/** Each stop that the update lists. With no plan, no delay can be carried from one to another. */
export function feedAloneExpectations({ stops, delay: tripDelay }: TripMessage): ExpectedCall[] {
  return stops.map((update) => {
    const hasData = update.relationship !== StopRelationship.noData;
    const timeAt = (time: number | null, scheduled: number | null, delay: number | null) =>
      hasData ? (time ?? (scheduled === null || delay === null ? null : scheduled + delay)) : null;
    const arrival = timeAt(update.arrivalTime, update.scheduledArrival, update.arrivalDelay);
    const departure = timeAt(update.departureTime, update.scheduledDeparture, update.departureDelay);
    return {
      stop: update.stopId ?? update.assignedStopId,
      assignedStop: update.assignedStopId,
      sequence: update.sequence,
      plannedArrival: update.scheduledArrival,
      plannedDeparture: update.scheduledDeparture,
      arrival,
      departure,
      delay: isPrediction(update) ? (delayOf(update) ?? tripDelay) : null,
      isSkipped: update.relationship === StopRelationship.skipped,
    };
  });
}
