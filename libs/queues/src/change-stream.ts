import { at, type Batch, joined, type Publication } from '@linepulse/model';
import type { TraceParent } from '@linepulse/telemetry';
import type { Broker } from './broker.ts';
import { inCells } from './codecs/cells.ts';
import { deflated, plainJson } from './codecs/codec.ts';
import { BATCH } from './codecs/messages.ts';
import type { Commit } from './commit.ts';
import type { NetworkKeys, ShardRef } from './keys.ts';
import { LEDGER } from './ledger.ts';
import { readStream, type StreamEntry, sizeOf } from './streams.ts';

export interface EntryHeader extends Pick<Publication, 'type' | 'time'> {
  feed: string;
  /** The length of a window that this entry opens. It travels here so that all shards agree on it. */
  windowSeconds: number;
  receivedAtMs: number;
  trace: TraceParent | null;
}

/** An entry of a network's change stream, or one shard's part of it. */
export interface ChangeEntry extends EntryHeader, Batch {
  id: string;
  /** The size of its batches in Redis. */
  bytes: number;
  /** Its header and its batches, as they lie there. */
  encoded: Buffer[];
}

const HEADER_FIELD = 'header';
const headerCodec = plainJson<EntryHeader>();
const batchCodec = deflated(inCells(BATCH));

/**
 * @param batches one for each shard
 * @returns the entry as it is encoded
 */
export function appendChanges(commit: Commit, keys: NetworkKeys, header: EntryHeader, batches: Batch[]): Buffer[] {
  const headerBytes = headerCodec.encode(header);
  const encoded = batches.map(batchCodec.encode);
  const fields = encoded.flatMap((bytes, shard) => [shard, bytes]);
  commit.add('XADD', keys.changes, '*', HEADER_FIELD, headerBytes, ...fields);
  commit.add('HINCRBY', keys.ledger, LEDGER.waitingBytes('changes'), sizeOf(encoded));
  for (const shard of batches.keys()) commit.add('HINCRBY', keys.ledger, LEDGER.unreadEntries(shard), 1);
  return [headerBytes, ...encoded];
}

/** The next few entries after a cursor, whole. */
export async function readChanges(broker: Broker, network: string, after: string | null): Promise<ChangeEntry[]> {
  return (await readStream(broker.redis, broker.keys(network).changes, after)).map(decodeEntry);
}

/** One shard's part of the next few entries after a cursor. */
export async function readShardChanges(broker: Broker, ref: ShardRef, after: string | null): Promise<ChangeEntry[]> {
  const fields = [HEADER_FIELD, String(ref.shard)];
  return (await readStream(broker.redis, broker.keys(ref.network).changes, after, { fields })).map(decodeEntry);
}

export function consumeChanges(commit: Commit, keys: NetworkKeys, shard: number, entries: ChangeEntry[]): void {
  const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
  commit.expectEntry(keys.changes, at(entries, entries.length - 1).id);
  commit.add('HINCRBY', keys.ledger, LEDGER.unreadEntries(shard), -entries.length);
  commit.add('HINCRBY', keys.ledger, LEDGER.waitingBytes('changes'), -bytes);
}

const decodeEntry = ({ id, values }: StreamEntry): ChangeEntry => ({ id, ...decodeChanges(values) });

export function decodeChanges(encoded: Buffer[]): Omit<ChangeEntry, 'id'> {
  const batches = encoded.slice(1).map(batchCodec.decode);
  return {
    bytes: sizeOf(encoded.slice(1)),
    encoded,
    ...headerCodec.decode(at(encoded, 0)),
    changes: joined(batches.map((batch) => batch.changes)),
    departed: joined(batches.map((batch) => batch.departed)),
    passages: joined(batches.map((batch) => batch.passages)),
  };
}
