import { at } from '@linepulse/base';
import { plainJson } from '@linepulse/codecs';
import { Commit, discard, readStream, unwrap, wrap } from '@linepulse/engine';
import type { Broker } from './broker.ts';
import type { NetworkKeys } from './keys.ts';

/** What the archive keeps beside a body, so that a replay can read it exactly as the live run did. */
export interface BodyRecord {
  feed: string;
  /** The name of its feed format. */
  format: string;
  /** The snapshot time T, or a batch's time of receipt. */
  time: number;
  receivedAtMs: number;
  timetableIds: string[];
}

export interface ArchiveEntry extends BodyRecord {
  id: string;
  gzipped: Buffer;
}

export interface WaitingBody {
  entry: ArchiveEntry;
  blob: string;
}

export interface ArchiveStatus {
  waitingBytes: number;
  /** Bodies that were never archived, because too many were waiting. */
  dropped: number;
  /** Counts up as they are written. */
  segments: number;
  /** Why the archiver cannot write, while that lasts. */
  stoppedBecause: string | null;
}

/** Past this, bodies are counted and not kept, so that an archive that has stopped does not stop the pipeline. */
export const MAX_ARCHIVE_BACKLOG_BYTES = 128 * 2 ** 20;

/** Bodies wait in Redis this long, so that a segment holds several. */
export const ARCHIVE_AFTER_MS = 15_000;
export const SEGMENT_LIMITS = { maxEntries: 1_000, maxBytes: 16 * 2 ** 20 };

const codec = plainJson<BodyRecord>();
const streamKey = (keys: NetworkKeys) => keys.named('archive');
const statusKey = (keys: NetworkKeys) => keys.named('archive:status');

export async function readArchiveStatus(broker: Broker, network: string): Promise<ArchiveStatus> {
  const { bytes = 0, dropped = 0, segments = 0, stopped } = await broker.redis.hgetall(statusKey(broker.keys(network)));
  return {
    waitingBytes: Number(bytes),
    dropped: Number(dropped),
    segments: Number(segments),
    stoppedBecause: stopped || null,
  };
}

export async function writeArchiveStop(broker: Broker, network: string, reason: string | null): Promise<void> {
  await broker.redis.hset(statusKey(broker.keys(network)), 'stopped', reason ?? '');
}

export function appendToArchive(commit: Commit, keys: NetworkKeys, record: BodyRecord, gzipped: Buffer): void {
  const [inline, blob] = wrap(commit, keys.blobs, gzipped);
  commit.add('XADD', streamKey(keys), '*', 'record', codec.encode(record), 'body', inline, 'blob', blob);
  commit.add('HINCRBY', statusKey(keys), 'bytes', gzipped.length);
}

export function countUnarchived(commit: Commit, keys: NetworkKeys): void {
  commit.add('HINCRBY', statusKey(keys), 'dropped', 1);
}

/** The oldest bodies that are not yet known to be on disk. */
export async function peekArchive(broker: Broker, network: string): Promise<WaitingBody[]> {
  const bodies: WaitingBody[] = [];
  let bytes = 0;
  for (const { id, values } of await readStream(broker.redis, streamKey(broker.keys(network)), null, SEGMENT_LIMITS)) {
    const blob = String(values[2]);
    const gzipped = bytes < SEGMENT_LIMITS.maxBytes && (await unwrap(broker.redis, at(values, 1), blob));
    if (!gzipped) break;
    bytes += gzipped.length;
    bodies.push({ entry: { id, ...codec.decode(at(values, 0)), gzipped }, blob });
  }
  return bodies;
}

export async function trimArchive(broker: Broker, network: string, bodies: WaitingBody[]): Promise<void> {
  const keys = broker.keys(network);
  const entries = bodies.map(({ entry }) => entry);
  const bytes = entries.reduce((sum, { gzipped }) => sum + gzipped.length, 0);
  const commit = new Commit().takeEntries(streamKey(keys), entries);
  for (const { blob } of bodies) discard(commit, blob);
  commit.add('HINCRBY', statusKey(keys), 'segments', 1);
  await commit.add('HINCRBY', statusKey(keys), 'bytes', -bytes).run(broker.redis);
}
