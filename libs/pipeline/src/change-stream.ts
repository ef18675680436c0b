import { at } from '@linepulse/base';
import { batchCodec, type PackedBatch, plainJson, unpackBatches } from '@linepulse/codecs';
import { type Commit, readStream, type StreamEntry, sizeOf } from '@linepulse/engine';
import type { Batch, Publication } from '@linepulse/model';
import type { TraceParent } from '@linepulse/telemetry';
import type { Broker } from './broker.ts';
import type { NetworkKeys, ShardRef } from './keys.ts';
import { OFFSET } from './offsets.ts';

export interface EntryHeader extends Pick<Publication, 'type' | 'time' | 'freshSeconds'> {
  feed: string;
  /** The length of a window that this entry opens. It travels here so that all shards agree on it. */
  windowSeconds: number;
  receivedAtMs: number;
  trace: TraceParent | null;
}

/** An entry of a network's change stream, or one shard's part of it. */
export interface ChangeEntry extends EntryHeader, Batch {
  id: string;
}

const HEADER_FIELD = 'header';
const headerCodec = plainJson<EntryHeader>();

/** @param batches one for each shard */
export function appendChanges(commit: Commit, keys: NetworkKeys, header: EntryHeader, batches: PackedBatch[]): void {
  const headerBytes = headerCodec.encode(header);
  const encoded = batches.map(batchCodec.encode);
  const fields = encoded.flatMap((bytes, shard) => [shard, bytes]);
  commit.add('XADD', keys.changes, '*', HEADER_FIELD, headerBytes, ...fields);
  commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('changes'), sizeOf(encoded));
  for (const shard of batches.keys()) commit.add('HINCRBY', keys.offsets, OFFSET.unreadEntries(shard), 1);
}

/** The next few entries after a cursor, whole. Of a damaged one, which the shards report, it gives what can be read. */
export async function readChanges(broker: Broker, network: string, after: string | null): Promise<ChangeEntry[]> {
  const entries = await readStream(broker.redis, broker.keys(network).changes, after);
  return entries.flatMap((entry) => decodeIfSound(entry) ?? decodeIfSound(withoutChanges(entry)) ?? []);
}

/** One shard's part of the next few entries after a cursor, each a header and a batch for `decodeChanges`. */
export function readShardChanges(broker: Broker, ref: ShardRef, after: string | null): Promise<StreamEntry[]> {
  const fields = [HEADER_FIELD, String(ref.shard)];
  return readStream(broker.redis, broker.keys(ref.network).changes, after, { fields });
}

export function consumeChanges(commit: Commit, keys: NetworkKeys, shard: number, entries: StreamEntry[]): void {
  const bytes = entries.reduce((sum, { values }) => sum + sizeOf(values.slice(1)), 0);
  commit.expectEntry(keys.changes, at(entries, entries.length - 1).id);
  commit.add('HINCRBY', keys.offsets, OFFSET.unreadEntries(shard), -entries.length);
  commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('changes'), -bytes);
}

export function decodeChanges({ id, values }: StreamEntry): ChangeEntry {
  return { id, ...headerCodec.decode(at(values, 0)), ...unpackBatches(values.slice(1).map(batchCodec.decode)) };
}

/** The header alone, which still tells that a snapshot came. */
export const withoutChanges = ({ id, values }: StreamEntry): StreamEntry => ({ id, values: values.slice(0, 1) });

export function decodeIfSound(entry: StreamEntry): ChangeEntry | null {
  try {
    return decodeChanges(entry);
  } catch {
    return null;
  }
}
