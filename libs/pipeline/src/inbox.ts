import { inCells, plainJson } from '@linepulse/codecs';
import { Commit, entryOf, release, sizeOf, unwrap, wrap } from '@linepulse/engine';
import { type EndMessage, type FeedMessage, MESSAGE_FIELDS } from '@linepulse/formats';
import { type FeedReview, type Field, field } from '@linepulse/model';
import { currentTraceParent, type TraceParent } from '@linepulse/telemetry';
import type { Broker } from './broker.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';
import { OFFSET } from './offsets.ts';

/** What a source tells its feed's differ. */
export type InboxMessage = FeedMessage | EndMessage;

export interface InboxEntry {
  id: string;
  bytes: number;
  receivedAtMs: number;
  trace: TraceParent | null;
  message: InboxMessage;
  review?: FeedReview;
  /** The timetables that it was read with; by default those in use. */
  timetableIds?: string[];
  /** The message as it lies in Redis. */
  encoded: Buffer;
  blob: string;
}

const headerCodec = plainJson<Pick<InboxEntry, 'receivedAtMs' | 'trace' | 'review' | 'timetableIds'>>();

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
  { message, ...header }: Pick<InboxEntry, 'message' | 'receivedAtMs' | 'review' | 'timetableIds'>,
  commit = new Commit(),
): Promise<boolean> {
  const keys = broker.keys(network);
  const headerBytes = headerCodec.encode({ ...header, trace: currentTraceParent() });
  const messageBytes = messageCodec.encode(message);
  const [inline, blob] = wrap(commit, keys.blobs, messageBytes);
  commit.add('XADD', keys.inbox(feed), '*', 'header', headerBytes, 'message', inline, 'blob', blob);
  countInbox(commit, keys, feed, 1, sizeOf([headerBytes, messageBytes]));
  const isStored = await commit.run(broker.redis);
  release(messageBytes);
  if (!isStored) return false;
  await broker.nudge('diff', [{ network, feed }]);
  return true;
}

/** An entry as it lies in Redis, which may be damaged. */
export type RawInboxEntry = Pick<InboxEntry, 'id' | 'bytes' | 'encoded' | 'blob'> & { header: Buffer };

export const decodeInboxEntry = ({ header, ...raw }: RawInboxEntry): InboxEntry => ({
  ...raw,
  ...headerCodec.decode(header),
  message: messageCodec.decode(raw.encoded),
});

/** The oldest messages that the differ has not committed. */
export const peekInbox = async (broker: Broker, ref: FeedRef, maxEntries = 1): Promise<InboxEntry[]> =>
  (await peekRawInbox(broker, ref, maxEntries)).map(decodeInboxEntry);

export async function peekRawInbox(broker: Broker, { network, feed }: FeedRef, maxEntries = 1) {
  const entries: RawInboxEntry[] = [];
  const first = await broker.redis.xrangeBuffer(broker.keys(network).inbox(feed), '-', '+', 'COUNT', maxEntries);
  for (const { id, values } of first.map(entryOf)) {
    const [header = Buffer.alloc(0), inline = Buffer.alloc(0)] = values;
    const blob = String(values[2] ?? '');
    // A blob that is gone reads as damaged. If another differ took it, the cursor has moved, and no commit will hold.
    const encoded = (await unwrap(broker.redis, inline, blob)) ?? Buffer.alloc(0);
    entries.push({ id, bytes: sizeOf([header, encoded]), header, encoded, blob });
  }
  return entries;
}

/** The entry's blob is left for the caller, to keep or discard. */
export function consumeInbox(
  commit: Commit,
  keys: NetworkKeys,
  feed: string,
  entry: Pick<InboxEntry, 'id' | 'bytes'>,
): void {
  commit.expectEntry(keys.inbox(feed), entry.id).add('XDEL', keys.inbox(feed), entry.id);
  countInbox(commit, keys, feed, -1, -entry.bytes);
}

function countInbox(commit: Commit, keys: NetworkKeys, feed: string, entries: number, bytes: number): void {
  commit.add('HINCRBY', keys.offsets, OFFSET.inboxEntries(feed), entries);
  commit.add('HINCRBY', keys.offsets, OFFSET.waitingBytes('inbox'), bytes);
}
