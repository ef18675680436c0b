import { at } from '@linepulse/base';
import {
  type Call,
  isImplausible,
  isSampled,
  MAX_SAMPLED_CALLS,
  MINUTE,
  nameOfSampledStop,
  SampleWriter,
} from '@linepulse/model';
import { stationOf, type Timetable } from '@linepulse/timetable';
import { isServed, StopRelationship, type StopUpdate, type TripMessage, TripRelationship } from '../decode/messages.ts';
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

const isPrediction = (stop: StopUpdate): boolean => isServed(stop) && (timeOf(stop) !== null || delayOf(stop) !== null);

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

const expected = (time: number | null, scheduled: number | null, delay: number | null): number | null =>
  time ?? (scheduled === null || delay === null ? null : scheduled + delay);
const expectedArrival = (stop: StopUpdate) => expected(stop.arrivalTime, stop.scheduledArrival, stop.arrivalDelay);
const expectedDeparture = (stop: StopUpdate) =>
  expected(stop.departureTime, stop.scheduledDeparture, stop.departureDelay);

const NO_SAMPLES: Pick<Course, 'samples' | 'sampledStops'> = { samples: undefined, sampledStops: undefined };

function feedAloneSamples({ stops }: TripMessage, time: number): typeof NO_SAMPLES {
  const samples = new SampleWriter(time);
  const origin = stops.length > 1 && isOrigin(at(stops, 0), stops[1]) ? stops[0] : undefined;
  let [sampledStops, count] = ['', 0];
  for (const update of stops) {
    if (!isServed(update)) continue;
    const arrival = expectedArrival(update);
    const departure = arrival === null || update === origin ? expectedDeparture(update) : null;
    const predicted = departure ?? arrival;
    if (predicted === null || !isSampled(predicted, time) || count === MAX_SAMPLED_CALLS) continue;
    const stop = update.stopId ?? update.assignedStopId;
    if (stop === null && update.sequence === null) continue;
    sampledStops += nameOfSampledStop(stop, update.sequence, departure !== null);
    samples.add(count++, predicted);
  }
  return count > 0 ? { samples: samples.text, sampledStops } : NO_SAMPLES;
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
  const { samples, sampledStops } = givesSamples ? feedAloneSamples(message, time) : NO_SAMPLES;
  return { progress, calls, repeatsPlan, unmatchedStops: [], samples, sampledStops };
}

/** Each stop that the update lists. With no plan, no delay can be carried from one to another. */
export function feedAloneExpectations({ stops, delay: tripDelay }: TripMessage): ExpectedCall[] {
  return stops.map((update) => {
    const hasData = update.relationship !== StopRelationship.noData;
    return {
      stop: update.stopId ?? update.assignedStopId,
      assignedStop: update.assignedStopId,
      sequence: update.sequence,
      plannedArrival: update.scheduledArrival,
      plannedDeparture: update.scheduledDeparture,
      arrival: hasData ? expectedArrival(update) : null,
      departure: hasData ? expectedDeparture(update) : null,
      delay: isPrediction(update) ? (delayOf(update) ?? tripDelay) : null,
      isSkipped: update.relationship === StopRelationship.skipped,
    };
  });
}
