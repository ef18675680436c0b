import { AS_IS, fields, mapOf, Records, SharedRecords } from '@linepulse/base';
import {
  type Batch,
  floorTo,
  isFromPosition,
  isLive,
  isWithdrawn,
  type Publication,
  partitionOf,
  shardRecordKey,
  type Trip,
} from '@linepulse/model';

/** Set on what is not a feed's own delay. A withdrawn trip gives no sample, and keeps its vehicle from giving any. */
type Kind = 'position' | 'withdrawn';

/** Consecutive snapshots of one window in which a trip gave the same sample. */
export type Run = [
  tripKey: string,
  line: string | null,
  station: string | null,
  delay: number,
  count: number,
  kind?: Kind,
];

/** A feed's open window. Snapshots are numbered from the feed's first. */
interface Progress {
  start: number;
  seconds: number;
  firstSnapshot: number;
  nextSnapshot: number;
}

const NO_WINDOW = { start: 0, seconds: 0 };

type Held = [station: string | null, delay: number, sinceSnapshot: number, kind?: Kind];

/** The trips of one line and feed that give a sample at every snapshot, until a change says otherwise. */
interface HeldLine {
  feed: string;
  line: string | null;
  trips: Map<string, Held>;
}

const HELD_LINE = fields<HeldLine>({ feed: AS_IS, line: AS_IS, trips: mapOf() });

export const newSamplerState = () => ({
  progress: new Records<Progress>(),
  held: new SharedRecords<HeldLine>(({ feed }) => [feed], HELD_LINE),
});
export type SamplerState = ReturnType<typeof newSamplerState>;

/** One shard's samples for one window of one feed. */
export interface Samples {
  start: number;
  seconds: number;
  /** How many snapshots the window had when these were taken. */
  snapshots: number;
  runs: Run[];
}

export interface Sampled {
  /** The last samples of a window that this publication closed. */
  closed: Samples | null;
  /** The runs of the open window that this publication ended. */
  open: Samples | null;
}

/**
 * Counts every running trip at every snapshot while touching only those that changed: a trip's value is held,
 * and written out as a run when it changes or the window closes.
 */
export function sample(state: SamplerState, feed: string, publication: Publication, windowSeconds: number): Sampled {
  const key = shardRecordKey(null, feed);
  let progress = state.progress.get(key) ?? { ...NO_WINDOW, firstSnapshot: 0, nextSnapshot: 0 };
  let closed: Samples | null = null;
  const isPastEnd = publication.type === 'snapshot' && publication.time >= progress.start + progress.seconds;
  if (isPastEnd || publication.type === 'end') {
    closed = heldSamples(state, feed);
    const window = isPastEnd ? { start: floorTo(publication.time, windowSeconds), seconds: windowSeconds } : NO_WINDOW;
    progress = { ...window, firstSnapshot: progress.nextSnapshot, nextSnapshot: progress.nextSnapshot };
  }
  const runs = holdChanges(state, feed, publication, progress);
  if (publication.type === 'snapshot') progress.nextSnapshot++;
  if (publication.type !== 'update') state.progress.set(key, progress);
  return { closed, open: publication.type === 'snapshot' || runs.length > 0 ? samplesOf(progress, runs) : null };
}

/** The samples of a feed's open window that are not yet written out, or null if it has no open window. */
export function heldSamples(state: SamplerState, feed: string): Samples | null {
  const progress = state.progress.get(shardRecordKey(null, feed));
  if (!progress || progress.nextSnapshot === progress.firstSnapshot) return null;
  const runs: Run[] = [];
  for (const [, { line, trips }] of state.held.ofFeed(feed)) {
    for (const [tripKey, held] of trips) endRun(runs, tripKey, line, held, progress);
  }
  return samplesOf(progress, runs);
}

/** Ends the runs of a feed's trips. Each begins again with its next change or heartbeat. */
export function forgetDelays(state: SamplerState, feed: string): Samples | null {
  const progress = state.progress.get(shardRecordKey(null, feed));
  const runs: Run[] = [];
  for (const [recordKey, { line, trips }] of state.held.ofFeed(feed)) {
    for (const [tripKey, held] of trips) {
      // It gives no delay, and has no heartbeat.
      if (held[3] === 'withdrawn') continue;
      if (progress) endRun(runs, tripKey, line, held, progress);
      trips.delete(tripKey);
    }
    if (trips.size > 0) state.held.touch(recordKey);
    else state.held.delete(recordKey);
  }
  return progress && runs.length > 0 ? samplesOf(progress, runs) : null;
}

function holdChanges(state: SamplerState, feed: string, batch: Batch, progress: Progress): Run[] {
  const runs: Run[] = [];
  const touched = new Map<string, HeldLine>();
  const hold = (trip: Trip, delay: number | null, kind?: Kind) => {
    const partition = partitionOf(trip);
    const held = touched.get(partition) ??
      state.held.get(shardRecordKey(partition, feed)) ?? { feed, line: trip.line, trips: new Map<string, Held>() };
    const previous = held.trips.get(trip.key);
    if (previous ? previous[0] === trip.station && previous[1] === delay && previous[3] === kind : delay === null)
      return;
    if (previous) endRun(runs, trip.key, trip.line, previous, progress);
    if (delay === null) held.trips.delete(trip.key);
    else if (previous && previous[3] === kind) restart(previous, trip.station, delay, progress);
    else if (kind) held.trips.set(trip.key, [trip.station, delay, progress.nextSnapshot, kind]);
    else held.trips.set(trip.key, [trip.station, delay, progress.nextSnapshot]);
    touched.set(partition, held);
  };

  for (const trip of batch.departed) hold(trip, null);
  for (const { entity, kind, value } of batch.changes) {
    if (entity !== 'trip') continue;
    if (!isLive(kind)) hold(value, null);
    else if (isWithdrawn(value)) hold(value, 0, 'withdrawn');
    else hold(value, value.status === 'running' ? value.delay : null, isFromPosition(value) ? 'position' : undefined);
  }
  for (const [partition, held] of touched) {
    if (held.trips.size > 0) state.held.set(shardRecordKey(partition, feed), held);
    else state.held.delete(shardRecordKey(partition, feed));
  }
  return runs;
}

/** In place, as a new one for each change would keep the garbage collector busy. */
function restart(held: Held, station: string | null, delay: number, { nextSnapshot }: Progress): void {
  if (held[0] !== station) held[0] = station;
  held[1] = delay;
  held[2] = nextSnapshot;
}

function endRun(runs: Run[], tripKey: string, line: string | null, held: Held, progress: Progress): void {
  const [station, delay, sinceSnapshot, kind] = held;
  const count = progress.nextSnapshot - Math.max(sinceSnapshot, progress.firstSnapshot);
  if (count > 0)
    runs.push(kind ? [tripKey, line, station, delay, count, kind] : [tripKey, line, station, delay, count]);
}

const samplesOf = ({ start, seconds, firstSnapshot, nextSnapshot }: Progress, runs: Run[]): Samples => ({
  start,
  seconds,
  snapshots: nextSnapshot - firstSnapshot,
  runs,
});
