import { at } from '@linepulse/base';
import { inCells, plainJson } from '@linepulse/codecs';
import { Commit, entryOf, sizeOf, unwrap, wrap } from '@linepulse/engine';
import { type FeedMessage, MESSAGE_FIELDS } from '@linepulse/formats';
import { type FeedReview, type Field, field } from '@linepulse/model';
import { currentTraceParent, type TraceParent } from '@linepulse/telemetry';
import type { Broker } from './broker.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';
import { OFFSET } from './offsets.ts';

/** What a source tells its feed's differ. */
export type InboxMessage =
  | FeedMessage
  /** The feed has stopped: a replay is over, or it was taken out of the config and is to be retired. */
  | { type: 'end'; time: number; retire: boolean };

export interface InboxEntry {
  id: string;
  bytes: number;
  receivedAtMs: number;
  trace: TraceParent | null;
  message: InboxMessage;
  review?: FeedReview;
  /** The message as it lies in Redis. */
  encoded: Buffer;
  blob: string;
}

const headerCodec = plainJson<Pick<InboxEntry, 'receivedAtMs' | 'trace' | 'review'>>();

const END = { time: field.instant, retire: field.boolean };
export const messageCodec = inCells(field.union('type', { ...MESSAGE_FIELDS, end: END }) as Field<InboxMessage>);

/**
 * Appends a message to a feed's inbox and tells the differ.
 *
 * @param commit the source's own fences and writes, which go in the same step
 * @returns false if a fence did not hold, and nothing was written
 */
export async function appendToInbox(
  broker: Broker,
  { network, feed }: FeedRef,
  { message, ...header }: Pick<InboxEntry, 'message' | 'receivedAtMs' | 'review'>,
  commit = new Commit(),
): Promise<boolean> {
  const keys = broker.keys(network);
  const headerBytes = headerCodec.encode({ ...header, trace: currentTraceParent() });
  const messageBytes = messageCodec.encode(message);
  const [inline, blob] = wrap(commit, keys.blobs, messageBytes);
  commit.add('XADD', keys.inbox(feed), '*', 'header', headerBytes, 'message', inline, 'blob', blob);
  countInbox(commit, keys, feed, 1, sizeOf([headerBytes, messageBytes]));
  if (!(await commit.run(broker.redis))) return false;
  await broker.nudge('diff', [{ network, feed }]);
  return true;
}

/** The oldest messages that the differ has not committed. */
export async function peekInbox(broker: Broker, { network, feed }: FeedRef, maxEntries = 1): Promise<InboxEntry[]> {
  const entries: InboxEntry[] = [];
  const first = await broker.redis.xrangeBuffer(broker.keys(network).inbox(feed), '-', '+', 'COUNT', maxEntries);
  for (const { id, values } of first.map(entryOf)) {
    const [header, blob] = [at(values, 0), String(values[2])];
    const encoded = await unwrap(broker.redis, at(values, 1), blob);
    if (!encoded) break;
    const message = messageCodec.decode(encoded);
    entries.push({ id, bytes: sizeOf([header, encoded]), ...headerCodec.decode(header), message, encoded, blob });
  }
  return entries;
}

/** The entry's blob is left for the caller, to keep or discard. */
export function consumeInbox(commit: Commit, keys: NetworkKeys, feed: string, entry: InboxEntry): void {
  commit.expectEntry(keys.inbox(feed), entry.id).add('XDEL', keys.inbox(feed), entry.id);
  countInbox(commit, keys, feed, -1, -entry.bytes);
}

function countInbox(commit: Commit, keys: NetworkKeys, feed: string, entries: number, bytes: number): void {
  commit.add('HINCRBY', keys.offsets, OFFSET.inboxEntries(feed), entries);
  commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('inbox'), bytes);
}
