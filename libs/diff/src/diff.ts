import { at, range } from '@linepulse/base';
import { newPackedBatch, type PackedBatch, unpackBatches } from '@linepulse/codecs';
import {
  type Change,
  type ChangeKind,
  ENTITY_TYPES,
  type Entities,
  type EntityType,
  type Finding,
  isFirstInMinute,
  isFromPosition,
  type Outcome,
  type PackedSnapshot,
  type Passage,
  type Place,
  type Prediction,
  type Publication,
  partitionOf,
  partitionOfChange,
  type Reject,
  shardOf,
  type Trip,
  type Vehicle,
} from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { fileDeadLetters } from './dead-letters.ts';
import { RULES } from './fingerprints.ts';
import { Following } from './following.ts';
import { Forecasting } from './forecasting.ts';
import { freshSecondsOf, noteSnapshotTime } from './freshness.ts';
import { lastSnapshotToForget } from './missing-limit.ts';
import { findLastPassages, PassageFinder } from './passages.ts';
import { type DifferState, lastSnapshotNumber, type Tracked, type TrackedTables } from './state.ts';

// A poll every 60 s lands at 59.98 s, and would otherwise beat only every other time.
const HEARTBEAT_SLACK_SECONDS = 5;

const OUTAGE_SECONDS = 600;

export interface DiffOptions {
  heartbeatSeconds: number;
  evictAfterPolls: number;
  /** How many batches it deals its changes into; by default one. */
  shards?: number;
  /** Those that the message was read with, the one in force first. Vehicles are followed along their trips. */
  timetables?: readonly Timetable[];
}

export type OutcomeCounts = Record<Reject['entity'], Record<Outcome, number>>;

const noOutcomes = () => ({ event: 0, unchanged: 0, skipped: 0, error: 0 });

/** One step of a differ: updates its state entity by entity, and gathers what to publish. */
export class Diff {
  readonly type: Publication['type'];
  time: number;
  /** What it publishes, dealt out by line. Every shard gets one, even an empty one, as each must count the snapshot. */
  readonly batches: PackedBatch[];
  changeCount = 0;
  /** In seconds, of positions that came one by one. A snapshot's can be read from the snapshot. */
  readonly positionAges = { count: 0, sum: 0, max: 0 };
  readonly outcomes: OutcomeCounts = {
    trip: noOutcomes(),
    vehicle: noOutcomes(),
    alert: noOutcomes(),
    unknown: noOutcomes(),
  };
  /** Of the trips that the feed itself lists. */
  readonly tripCounts = { all: 0, implausible: 0 };
  /** What the tracker finds wrong with a snapshot's vehicles. */
  findings: Finding[] = [];
  readonly freshSeconds: number;
  readonly following: Following;
  readonly #tracked: TrackedTables;
  readonly #snapshotNumber: number;

  constructor(
    private readonly state: DifferState,
    private readonly options: DiffOptions,
    { type, time }: Pick<Publication, 'type' | 'time'>,
  ) {
    this.#tracked = state;
    this.type = type;
    this.time = time;
    this.batches = range(options.shards ?? 1).map(newPackedBatch);
    this.#snapshotNumber = lastSnapshotNumber(state) + (type === 'snapshot' ? 1 : 0);
    if (type === 'snapshot') state.counters.set('snapshots', this.#snapshotNumber);
    if (type === 'snapshot') noteSnapshotTime(state, time);
    if (type !== 'end') state.counters.set('time', time);
    this.freshSeconds = freshSecondsOf(state);
    this.following = new Following(state, options.timetables ?? [], (passage) =>
      this.#batchOf(partitionOf(passage.trip)).positionPassages.add(passage),
    );
  }

  /** The batches unpacked as one, for a caller that has no shards. Nothing can be added after this. */
  get publication(): Publication {
    return { type: this.type, time: this.time, freshSeconds: this.freshSeconds, ...unpackBatches(this.batches) };
  }

  pass(passage: Passage): void {
    this.#batchOf(partitionOf(passage.trip)).passages.add(passage);
  }

  predict(prediction: Prediction): void {
    this.#batchOf(partitionOf(prediction.trip)).predictions.add(prediction);
  }

  notePositionAge(seconds: number): void {
    this.positionAges.count++;
    this.positionAges.sum += seconds;
    this.positionAges.max = Math.max(this.positionAges.max, seconds);
  }

  /** Takes in a trip that the feed lists. If it has no delay, its vehicle may give it one. */
  seeListedTrip(trip: Trip): void {
    this.tripCounts.all++;
    if (trip.status === 'implausible') this.tripCounts.implausible++;
    this.#seeTrip(this.following.withDelay(trip, this.time));
  }

  /** Takes in the trips that only a vehicle tells of. They are no entities of the feed, and so have no outcome. */
  seeUnlistedTrips(): void {
    const outcomes = { ...this.outcomes.trip };
    const isListed = (key: string) => this.state.trip.get(key)?.listedIn === this.#snapshotNumber;
    for (const trip of this.following.tripsBut(isListed, this.time)) this.#seeTrip(trip);
    this.outcomes.trip = outcomes;
  }

  /** Takes in an entity that the feed holds now. */
  see<Type extends EntityType>(entity: Type, value: Entities[Type]): void {
    const records = this.#tracked[entity];
    const known = records.get(value.key);
    if (known) known.listedIn = this.#snapshotNumber;
    const kind = this.#kindOfChange(entity, known, value);
    this.outcomes[entity][kind ? 'event' : 'unchanged']++;
    if (!kind) return;
    const live = known?.missingSince === null ? known : null;
    const from = live && this.#placeLeft(entity, live.value, value);
    if (from && entity === 'trip') this.#noteDeparture(value.key);
    const publishedAt = this.time;
    if (live && RULES[entity].revise(live.value, value)) {
      live.publishedAt = publishedAt;
      records.touch(live.value.key);
    } else {
      records.set(value.key, {
        value: RULES[entity].copy(value),
        publishedAt,
        missingSince: null,
        listedIn: this.#snapshotNumber,
      });
    }
    this.#publish(entity, kind, value, from);
  }

  /**
   * Marks the entities that the feed no longer holds, and evicts those that have been away too long.
   *
   * @param isPresent by default, whether this snapshot's diff has seen it
   */
  sweep<Type extends EntityType>(
    entity: Type,
    isPresent = ({ listedIn }: Tracked<Entities[Type]>) => listedIn === this.#snapshotNumber,
  ): void {
    const records = this.#tracked[entity];
    let liveCount = 0;
    for (const [key, known] of records) {
      if (known.missingSince === null) {
        if (isPresent(known)) {
          liveCount++;
          continue;
        }
        known.missingSince = this.#snapshotNumber;
        records.touch(key);
        this.#publish(entity, 'missing', known.value, null);
      }
      // Polls are counted, not seconds, so that a backoff evicts nothing.
      if (this.#snapshotNumber - known.missingSince + 1 < this.options.evictAfterPolls) continue;
      records.delete(key);
      if (entity === 'vehicle') this.state.loads.delete(key);
      this.#publish(entity, 'removed', known.value, null);
    }
    const forgetUpTo = lastSnapshotToForget(records, liveCount);
    if (forgetUpTo === null) return;
    this.state.counters.set('crowdedAt', this.time);
    for (const [key, { missingSince, value }] of records) {
      if (missingSince === null || missingSince > forgetUpTo) continue;
      if (entity === 'trip') this.state.calls.delete(key);
      records.delete(key);
      this.#publish(entity, 'removed', value, null);
    }
  }

  reject(rejects: readonly Reject[]): void {
    for (const { entity, outcome } of rejects) this.outcomes[entity][outcome]++;
    fileDeadLetters(this.state.deadLetters, rejects, this.time);
  }

  /** A forecast is worked out only for a trip that is about to be published. */
  #seeTrip(trip: Trip): void {
    if (isFromPosition(trip) && this.#kindOfChange('trip', this.state.trip.get(trip.key), trip))
      trip.forecast = this.following.forecastOf(trip);
    this.see('trip', trip);
  }

  #kindOfChange<Type extends EntityType>(
    entity: Type,
    known: Tracked<Entities[Type]> | undefined,
    value: Entities[Type],
  ): ChangeKind | null {
    if (!known) return 'added';
    const rules = RULES[entity];
    if (known.missingSince !== null || !rules.sameFingerprint(known.value, value)) return 'changed';
    const quietSeconds = this.time - known.publishedAt;
    const isDue = quietSeconds >= this.options.heartbeatSeconds - HEARTBEAT_SLACK_SECONDS;
    return isDue && rules.hasHeartbeat(value) ? 'heartbeat' : null;
  }

  #placeLeft<Type extends EntityType>(entity: Type, before: Entities[Type], now: Entities[Type]): Place | null {
    const from = RULES[entity].placeOf(before);
    const to = RULES[entity].placeOf(now);
    return from.line === to.line && from.lat === to.lat && from.lon === to.lon ? null : from;
  }

  #noteDeparture(tripKey: string): void {
    const before = this.state.trip.get(tripKey);
    if (before) this.#batchOf(partitionOf(before.value)).departed.add(before.value);
  }

  #publish<Type extends EntityType>(entity: Type, kind: ChangeKind, value: Entities[Type], from: Place | null): void {
    const change = { entity, kind, value, from } as Change;
    this.#batchOf(partitionOfChange(change)).changes.add(change);
    this.changeCount++;
  }

  #batchOf(partition: string): PackedBatch {
    return at(this.batches, shardOf(partition, this.batches.length));
  }
}

function hasNewFix(state: DifferState, vehicle: Vehicle): boolean {
  const known = state.vehicle.get(vehicle.key);
  return !known || known.missingSince !== null || !RULES.vehicle.sameFingerprint(known.value, vehicle);
}

/** Compares a full snapshot with what was last published. */
export function diffSnapshot(state: DifferState, snapshot: PackedSnapshot, options: DiffOptions): Diff {
  const previousTime = state.counters.get('time');
  const isAfterOutage = snapshot.time - (previousTime ?? snapshot.time) > OUTAGE_SECONDS;
  const isSampled = isFirstInMinute(snapshot.time, previousTime);
  const passages = new PassageFinder(state, snapshot, (passage) => diff.pass(passage));
  const diff = new Diff(state, options, { type: 'snapshot', time: snapshot.time });
  const { following } = diff;
  following.forecasting = new Forecasting(state, options.timetables ?? [], snapshot.time, previousTime);
  // No sweep came meanwhile, and a vehicle must not be picked up on a trip that it left long ago.
  if (isAfterOutage) following.sweep(snapshot.time);
  for (const vehicle of snapshot.vehicles) if (hasNewFix(state, vehicle)) following.see(vehicle, snapshot.time);
  following.sweep(snapshot.time);
  diff.findings = following.findings();
  for (const trip of snapshot.trips) {
    passages.read(trip);
    diff.seeListedTrip(trip);
    const { samples, sampledStops, backing } = trip;
    if (isSampled && samples)
      diff.predict({ trip, source: 'feed', hasVehicle: backing === 'vehicle', samples, sampledStops });
  }
  passages.finish(diff.tripCounts.all);
  diff.seeUnlistedTrips();
  diff.sweep('trip');
  if (isSampled) for (const prediction of following.forecastSamples()) diff.predict(prediction);
  diffList(
    diff,
    'vehicle',
    snapshot.vehicles.map((vehicle) => following.withTrip(vehicle)),
  );
  diffList(diff, 'alert', snapshot.alerts);
  diff.reject(snapshot.rejects);
  return diff;
}

/** Says that a feed has stopped. One taken out of the config also loses its entities; a finished replay keeps them. */
export function diffEnd(
  state: DifferState,
  { time, retire }: { time: number; retire: boolean },
  options: Partial<DiffOptions> = {},
): Diff {
  const diff = new Diff(state, { ...options, heartbeatSeconds: 0, evictAfterPolls: 0 }, { type: 'end', time });
  findLastPassages(state, (passage) => diff.pass(passage));
  diff.following.end();
  if (retire) for (const entity of ENTITY_TYPES) diff.sweep(entity, () => false);
  return diff;
}

function diffList<Type extends EntityType>(diff: Diff, entity: Type, values: readonly Entities[Type][]): void {
  for (const value of values) diff.see(entity, value);
  diff.sweep(entity);
}
