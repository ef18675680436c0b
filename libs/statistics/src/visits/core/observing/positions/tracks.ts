import { MINUTE, partitionOf, shardRecordKey, type TripInstance, type Vehicle } from '@linepulse/model';
import { planOf, stationOf } from '../plan.ts';
import type { NotedCall, Track } from '../state.ts';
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

const newTrack = (vehicle: string, time: number): Track => ({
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

function tell(step: Step, trip: TripInstance, { heardAt, vehicle }: Track, visits: Found[]): void {
  if (visits.length === 0) return;
  const [run, plan] = [step.meet(trip, heardAt), planOf(trip, step.around)];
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
    step.tell(run, plan, word, call, vehicle);
  }
}

function mayTakeOver(step: Step, track: Track, trip: TripInstance, other: Vehicle, time: number): boolean {
  if (track.phase === 'gone' || time - track.heardAt > HANDOVER_SECONDS.silent) return true;
  return time - track.enteredAt > HANDOVER_SECONDS.standing && followerOf(step, trip).isAhead(track, other, time);
}

/** Makes a vehicle the one that speaks for a trip, and winds up the trip that it had before. */
function lead(step: Step, key: string, trip: TripInstance, vehicle: Vehicle, time: number): void {
  const ownKey = vehicleKey(step, trip, vehicle.key);
  const before = step.state.lastRuns.get(ownKey);
  if (before !== undefined && before !== key && step.state.tracks.get(before)?.vehicle === vehicle.key) {
    closeTrack(step, before, time, { station: vehicle.stop === null ? null : stationOf(vehicle.stop, step.around) });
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
  const track = known ?? newTrack(vehicle.key, time);
  if (!isLead) track.vehicle = vehicle.key;
  if (track.said !== said) track.said = said;
  track.heardAt = time;
  if (known) step.state.tracks.touch(key);
  else step.state.tracks.set(key, track);
  if (track.phase === 'done') return;
  track.phase = 'moving';
  tell(step, trip, track, followerOf(step, trip).move(track, vehicle, time));
}

export function loseVehicle(step: Step, { trip, key: vehicle }: Vehicle): void {
  const key = trip && step.keyOf(trip);
  const track = key === null ? undefined : step.state.tracks.get(key);
  if (key !== null && track?.vehicle === vehicle && track.phase === 'moving') {
    step.state.tracks.set(key, { ...track, phase: 'gone' });
  }
}

/** Writes what a vehicle left open. If it is heard on the trip again, later words replace these. */
export function closeTrack(step: Step, key: string, time: number, next: NextTrip | null = null): void {
  const [run, track] = [step.state.runs.get(key), step.state.tracks.get(key)];
  if (!run || !track || track.phase === 'silent' || track.phase === 'done') return;
  step.meet(run.trip, track.heardAt);
  tell(step, run.trip, track, followerOf(step, run.trip).finish(track, time, next));
  if (track.phase === 'moving' || track.phase === 'gone') track.phase = 'silent';
  step.state.tracks.set(key, track);
}

function releaseVehicle(step: Step, key: string): void {
  const { runs, tracks, lastRuns } = step.state;
  const [run, track] = [runs.get(key), tracks.get(key)];
  const ownKey = run && track && vehicleKey(step, run.trip, track.vehicle);
  if (ownKey && lastRuns.get(ownKey) === key) lastRuns.delete(ownKey);
}

export function forgetTrack(step: Step, key: string): void {
  releaseVehicle(step, key);
  step.state.tracks.delete(key);
}
