import { MINUTE, partitionOf, shardRecordKey, type TripInstance, type Vehicle } from '@linepulse/model';
import { planOf, stationOf } from '@linepulse/timetable';
import type { NotedCall, Progress } from '../state.ts';
import type { Step } from '../step.ts';
import { AlongPlan } from './along-plan.ts';
import { ByNamedStops } from './by-named-stops.ts';
import type { Follower, Found, NextTrip } from './follower.ts';

/** A position that comes sooner than this, and names the same stop and status, adds nothing worth storing. */
const THIN_TO_SECONDS = 5;
/** One vehicle speaks for a trip. Another takes over when it has gone, fallen silent, or been left standing. */
const HANDOVER_SECONDS = { silent: 30, standing: 3 * MINUTE };

function followerOf({ around }: Step, trip: TripInstance): Follower {
  const plan = planOf(trip, around);
  return plan ? new AlongPlan(plan, trip) : new ByNamedStops(around);
}

const vehicleKey = ({ feed }: Step, trip: TripInstance, vehicle: string): string =>
  shardRecordKey(partitionOf(trip), feed, vehicle);

const newProgress = (vehicle: string, time: number): Progress => ({
  vehicle,
  heardAt: time,
  said: '',
  place: null,
  placedAt: time,
  enteredAt: time,
  arrival: null,
  isDoubted: false,
  phase: 'moving',
  lap: null,
});

function tell(step: Step, trip: TripInstance, { heardAt, vehicle }: Progress, visits: Found[]): void {
  if (visits.length === 0) return;
  const [feedTrip, plan] = [step.meet(trip, heardAt), planOf(trip, step.around)];
  for (const { stop, sequence, noticedAt, arrival, departure, call } of visits) {
    const word: NotedCall = {
      stop,
      sequence,
      noticedAt,
      arrival,
      departure,
      skipped: false,
      source: 'position',
      saidAt: heardAt,
    };
    step.tell(feedTrip, plan, word, call, vehicle);
  }
}

function mayTakeOver(step: Step, progress: Progress, trip: TripInstance, other: Vehicle, time: number): boolean {
  if (progress.phase === 'gone' || time - progress.heardAt > HANDOVER_SECONDS.silent) return true;
  return time - progress.enteredAt > HANDOVER_SECONDS.standing && followerOf(step, trip).isAhead(progress, other, time);
}

/** Makes a vehicle the one that speaks for a trip, and winds up the trip that it had before. */
function lead(step: Step, key: string, trip: TripInstance, vehicle: Vehicle, time: number): void {
  const ownKey = vehicleKey(step, trip, vehicle.key);
  const before = step.state.lastRuns.get(ownKey);
  if (before !== undefined && before !== key && step.state.tracks.get(before)?.vehicle === vehicle.key) {
    closeProgress(step, before, time, { station: vehicle.stop === null ? null : stationOf(vehicle.stop, step.around) });
  }
  releaseVehicle(step, key);
  step.state.lastRuns.set(ownKey, key);
  step.meet(trip, time);
}

export function takePosition(step: Step, vehicle: Vehicle, time: number): void {
  const { trip } = vehicle;
  if (!trip) return;
  const key = step.keyOf(trip);
  const known = step.state.tracks.get(key);
  const said = `${vehicle.stopStatus} ${vehicle.stopSequence ?? vehicle.stop}`;
  const isLead = known?.vehicle === vehicle.key;
  if (known) {
    if (time - known.heardAt < (said === known.said ? THIN_TO_SECONDS : 1)) return;
    if (!isLead && !mayTakeOver(step, known, trip, vehicle, time)) return;
  }
  if (!isLead || known.phase === 'silent' || trip.timetableId !== step.state.runs.get(key)?.trip.timetableId) {
    lead(step, key, trip, vehicle, time);
  }
  const progress = known ?? newProgress(vehicle.key, time);
  if (!isLead) progress.vehicle = vehicle.key;
  if (progress.said !== said) progress.said = said;
  progress.heardAt = time;
  if (known) step.state.tracks.touch(key);
  else step.state.tracks.set(key, progress);
  if (progress.phase === 'done') return;
  progress.phase = 'moving';
  tell(step, trip, progress, followerOf(step, trip).move(progress, vehicle, time));
}

export function loseVehicle(step: Step, { trip, key: vehicle }: Vehicle): void {
  const key = trip && step.keyOf(trip);
  const progress = key === null ? undefined : step.state.tracks.get(key);
  if (key !== null && progress?.vehicle === vehicle && progress.phase === 'moving') {
    step.state.tracks.set(key, { ...progress, phase: 'gone' });
  }
}

/** Writes what a vehicle left open. If it is heard on the trip again, later words replace these. */
export function closeProgress(step: Step, key: string, time: number, next: NextTrip | null = null): void {
  const [feedTrip, progress] = [step.state.runs.get(key), step.state.tracks.get(key)];
  if (!feedTrip || !progress || progress.phase === 'silent' || progress.phase === 'done') return;
  step.meet(feedTrip.trip, progress.heardAt);
  tell(step, feedTrip.trip, progress, followerOf(step, feedTrip.trip).finish(progress, time, next));
  if (progress.phase === 'moving' || progress.phase === 'gone') progress.phase = 'silent';
  step.state.tracks.set(key, progress);
}

function releaseVehicle(step: Step, key: string): void {
  const { runs, tracks, lastRuns } = step.state;
  const [feedTrip, progress] = [runs.get(key), tracks.get(key)];
  const ownKey = feedTrip && progress && vehicleKey(step, feedTrip.trip, progress.vehicle);
  if (ownKey && lastRuns.get(ownKey) === key) lastRuns.delete(ownKey);
}

export function forgetProgress(step: Step, key: string): void {
  releaseVehicle(step, key);
  step.state.tracks.delete(key);
}
