import { seededRandom } from '@linepulse/base';
import { floorTo, MINUTE } from '@linepulse/model';
import type { transit_realtime } from 'gtfs-realtime-bindings';
import { between, subseed } from '../chance.ts';
import type { Call } from '../operations/driving.ts';
import type { Operations } from '../operations/operations.ts';
import type { Run } from '../operations/runs.ts';
import type { FeedOptions } from '../options.ts';
import { describeTrip, describeVehicle, encodeFeed, realtime } from './message.ts';

/** Each trip's predictions stand for this long, so about half the trips change between two usual polls. */
const REVISION_SECONDS = 34;
/** A prediction's error grows with its distance ahead, up to this far. */
const HORIZON_SECONDS = 15 * MINUTE;

/** Turns a true time into what the feed says at `now`: the truth once it has happened, else a time after `now`. */
function predictor(run: Run, now: number): (trueTime: number) => number {
  const revisedAt = run.start + floorTo(now - run.start, REVISION_SECONDS);
  const bias = between(seededRandom(subseed(run.seed, 0)), -0.06, 0.06);
  const errorShare = bias + between(seededRandom(subseed(run.seed, revisedAt)), -0.02, 0.02);
  return (trueTime) => {
    if (trueTime <= now) return trueTime;
    return Math.max(now + 1, trueTime + Math.round(errorShare * Math.min(trueTime - revisedAt, HORIZON_SECONDS)));
  };
}

function stopUpdates(run: Run, calls: Call[], now: number, { predictions }: FeedOptions) {
  const predict = predictor(run, now);
  const event = (trueTime: number, plannedSeconds: number): transit_realtime.TripUpdate.IStopTimeEvent => {
    const time = predict(trueTime);
    const delay = time - run.plannedStart - plannedSeconds;
    if (predictions === 'both') return { time, delay };
    return predictions === 'times' ? { time } : { delay };
  };
  const { stops } = run.pattern;
  const { SKIPPED } = realtime.TripUpdate.StopTimeUpdate.ScheduleRelationship;
  return calls.map(({ stop, arrival, departure, skipped }): transit_realtime.TripUpdate.IStopTimeUpdate => {
    const [stopSequence, stopId] = [stop.sequence, stop.platform.id];
    if (skipped) return { stopSequence, stopId, scheduleRelationship: SKIPPED };
    return {
      stopSequence,
      stopId,
      arrival: stop === stops[0] ? null : event(arrival, stop.arrival),
      departure: stop === stops.at(-1) ? null : event(departure, stop.departure),
    };
  });
}

function tripUpdate(run: Run, calls: Call[], now: number, options: FeedOptions): transit_realtime.ITripUpdate {
  const trip = describeTrip(run);
  if (run.cancelled) return { trip, timestamp: now };
  const reached = calls.findLastIndex(({ arrival }) => arrival <= now);
  const listed = options.keepPassedStops ? calls : calls.filter(({ departure }) => departure > now);
  return {
    trip,
    vehicle: now >= run.signOn ? describeVehicle(run, reached) : null,
    stopTimeUpdate: stopUpdates(run, listed, now, options),
    timestamp: now,
  };
}

export function tripUpdates(operations: Operations, now: number, options: FeedOptions): Uint8Array {
  const horizon = now + options.lookAheadSeconds;
  const entities = [...operations.runsDuring(now, horizon)]
    .filter((run) => run.plannedStart <= horizon || (!run.cancelled && run.signOn <= now))
    .filter((run) => options.keepPassedStops || run.end > now)
    .sort((a, b) => a.plannedStart - b.plannedStart)
    .slice(0, options.maxTrips)
    .map((run) => ({
      id: `${run.day.date}-${run.block.number}-${run.startSeconds}`,
      tripUpdate: tripUpdate(run, operations.callsOf(run), now, options),
    }));
  return encodeFeed(now, entities);
}
