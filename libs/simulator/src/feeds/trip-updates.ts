import { at, seededRandom } from '@linepulse/base';
import { floorTo, gtfsTime, MINUTE } from '@linepulse/model';
import type { transit_realtime } from 'gtfs-realtime-bindings';
import { between, subseed } from '../chance.ts';
import { chanceOf } from '../mess.ts';
import type { Call } from '../operations/driving.ts';
import type { Operations } from '../operations/operations.ts';
import type { Run } from '../operations/run.ts';
import { tripIdOfRun } from '../operations/runs.ts';
import { detourOf } from '../operations/wandering.ts';
import type { FeedOptions } from '../options.ts';
import { spellOf } from './claims.ts';
import { describeTrip, describeVehicle, encodeFeed, entityIdOf, modificationsIdOf, realtime } from './message.ts';

/** Each trip's predictions stand for this long, so about half the trips change between two usual polls. */
const REVISION_SECONDS = 34;
/** A prediction's error grows with its distance ahead, up to this far. */
const HORIZON_SECONDS = 15 * MINUTE;

/** Turns a true time into what the feed says at `now`: the truth once it has happened, else a time after `now`. */
function predictor(run: Run, now: number, mostBias: number): (trueTime: number) => number {
  const revisedAt = run.start + floorTo(now - run.start, REVISION_SECONDS);
  const bias = between(seededRandom(subseed(run.seed, 0)), -mostBias, mostBias);
  const errorShare = bias + between(seededRandom(subseed(run.seed, revisedAt)), -0.02, 0.02);
  return (trueTime) => {
    if (trueTime <= now) return trueTime;
    return Math.max(now + 1, trueTime + Math.round(errorShare * Math.min(trueTime - revisedAt, HORIZON_SECONDS)));
  };
}

function stopUpdates(run: Run, calls: Call[], now: number, { predictions, predictionBias }: FeedOptions) {
  const predict = run.mess.includes('echoedUpdates') ? (time: number) => time : predictor(run, now, predictionBias);
  const hasOwnPlan = run.mess.includes('replaced') || run.mess.includes('added');
  const event = (trueTime: number, plannedSeconds: number): transit_realtime.TripUpdate.IStopTimeEvent => {
    const time = predict(trueTime);
    const delay = time - run.plannedStart - plannedSeconds;
    if (hasOwnPlan) return { time, scheduledTime: run.plannedStart + plannedSeconds };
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
      arrival: stop.metres === at(stops, 0).metres ? null : event(arrival, stop.arrival),
      departure: stop.metres === stops.at(-1)?.metres ? null : event(departure, stop.departure),
    };
  });
}

/** The calls as the feed's system believes them to be. */
function believedCalls(run: Run, calls: Call[], now: number): Call[] {
  const { mess, plannedStart } = run;
  // A modified trip numbers the stops that it keeps from 1.
  const kept = mess.includes('modified')
    ? calls
        .filter(({ missed }) => !missed)
        .map((call, index) => ({ ...call, stop: { ...call.stop, sequence: index + 1 } }))
    : calls;
  if (mess.includes('echoedUpdates')) {
    return kept.map((call) => {
      const { arrival, departure } = call.stop;
      return { ...call, arrival: plannedStart + arrival, departure: plannedStart + departure, skipped: false };
    });
  }
  // Nobody has told it of any other detour: it predicts each missed stop until the vehicle is beyond it.
  return kept.flatMap((call) => {
    if (!call.missed) return call;
    return call.arrival > now ? { ...call, skipped: false } : [];
  });
}

/** When the trip's update was last made. */
function updateTime(run: Run, now: number): number {
  if (!run.mess.includes('staleUpdates')) return now;
  const { from, until } = spellOf(run, 'staleUpdates', 3, 15);
  return now >= from && now < until ? from : now;
}

const isSaidCancelled = ({ mess, seed, start }: Run, now: number): boolean =>
  mess.includes('cancellationWithdrawn') &&
  now < start + between(chanceOf(seed, 'cancellationWithdrawn'), -5, 5) * MINUTE;

/** An update names a duplicate by its original, and gives its own name beside that. */
function nameOf(run: Run): Pick<transit_realtime.ITripUpdate, 'trip' | 'tripProperties'> {
  const trip = describeTrip(run);
  if (!run.original || !run.mess.includes('duplicated')) return { trip };
  const { tripId, startDate, startTime, scheduleRelationship } = trip;
  return {
    trip: { tripId: tripIdOfRun(run.original), scheduleRelationship },
    tripProperties: { tripId, startDate, startTime },
  };
}

function tripUpdate(run: Run, calls: Call[], askedAt: number, options: FeedOptions): transit_realtime.ITripUpdate {
  if (run.cancelled || isSaidCancelled(run, askedAt)) {
    return { trip: describeTrip({ ...run, cancelled: true }), timestamp: askedAt };
  }
  const now = updateTime(run, askedAt);
  const reached = calls.findLastIndex(({ arrival }) => arrival <= now);
  const [behind, ahead] = options.listedSeconds ?? [options.keepPassedStops ? Infinity : 0, Infinity];
  const until = Math.max(now + ahead, run.start);
  const listed = believedCalls(run, calls, now).filter(
    ({ arrival, departure }) => departure > now - behind && arrival <= until,
  );
  return {
    ...nameOf(run),
    vehicle: now >= run.signOn && !run.mess.includes('echoedUpdates') ? describeVehicle(run, reached) : null,
    stopTimeUpdate: stopUpdates(run, listed, now, options),
    timestamp: now,
  };
}

function modificationsOf(run: Run): transit_realtime.IFeedEntity[] {
  const detour = !run.cancelled && run.mess.includes('modified') && detourOf(run);
  if (!detour) return [];
  const selector = (index: number) => ({ stopSequence: at(run.pattern.stops, index).sequence });
  const tripModifications = {
    selectedTrips: [{ tripIds: [tripIdOfRun(run)] }],
    startTimes: [gtfsTime(run.startSeconds)],
    serviceDates: [run.day.date],
    modifications: [{ startStopSelector: selector(detour.leaves + 1), endStopSelector: selector(detour.rejoins - 1) }],
  };
  return [{ id: modificationsIdOf(run), tripModifications }];
}

export function tripUpdates(operations: Operations, now: number, options: FeedOptions): Uint8Array {
  const horizon = now + options.lookAheadSeconds;
  const [behind = 0] = options.listedSeconds ?? [];
  const runs = [...operations.runsDuring(now - behind, horizon)]
    .filter((run) => run.plannedStart <= horizon || (!run.cancelled && run.signOn <= now))
    .filter((run) => (options.keepPassedStops && !options.listedSeconds) || run.end > now - behind)
    .sort((a, b) => a.plannedStart - b.plannedStart)
    .slice(0, options.maxTrips);
  const updates = runs.map((run) => ({
    id: entityIdOf(run),
    tripUpdate: tripUpdate(run, operations.callsOf(run), now, options),
  }));
  return encodeFeed(now, [...updates, ...runs.flatMap(modificationsOf)]);
}
