import { at, type FeedReview, type HfpBatch, type Snapshot } from '@linepulse/model';
import { currentTraceParent, type TraceParent } from '@linepulse/telemetry';
import type { Broker } from './broker.ts';
import { plainJson } from './codec.ts';
import { Commit } from './commit.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';
import { LEDGER } from './ledger.ts';
import { readStream } from './streams.ts';

/** What a source tells its feed's differ. */
export type InboxMessage =
  | { type: 'snapshot'; snapshot: Snapshot }
  | { type: 'hfp'; batch: HfpBatch }
  /** The feed has stopped: a replay is over, or it was taken out of the config and is to be retired. */
  | { type: 'end'; time: number; retire: boolean };

export interface InboxEntry {
  id: string;
  bytes: number;
  receivedAtMs: number;
  trace: TraceParent | null;
  message: InboxMessage;
  review?: FeedReview;
}

const codec = plainJson<Omit<InboxEntry, 'id' | 'bytes'>>();

/**
 * Appends a message to a feed's inbox and tells the differ.
 *
 * @param commit the source's own fences and writes, which go in the same step
 * @returns false if a fence did not hold, and nothing was written
 */
export async function appendToInbox(
  broker: Broker,
  { network, feed }: FeedRef,
  entry: Pick<InboxEntry, 'message' | 'receivedAtMs' | 'review'>,
  commit = new Commit(),
): Promise<boolean> {
  const keys = broker.keys(network);
  const bytes = codec.encode({ ...entry, trace: currentTraceParent() });
  commit.add('XADD', keys.inbox(feed), '*', 'entry', bytes);
  countInbox(commit, keys, feed, 1, bytes.length);
  if (!(await commit.run(broker.redis))) return false;
  await broker.nudge('diff', [{ network, feed }]);
  return true;
}

/** The oldest message that the differ has not committed. */
export async function peekInbox(broker: Broker, { network, feed }: FeedRef): Promise<InboxEntry | null> {
  const [entry] = await readStream(broker.redis, broker.keys(network).inbox(feed), null, { maxEntries: 1 });
  if (!entry) return null;
  const bytes = at(entry.values, 0);
  return { id: entry.id, bytes: bytes.length, ...codec.decode(bytes) };
}

export function consumeInbox(commit: Commit, keys: NetworkKeys, feed: string, entry: InboxEntry): void {
  commit.expectEntry(keys.inbox(feed), entry.id).add('XDEL', keys.inbox(feed), entry.id);
  countInbox(commit, keys, feed, -1, -entry.bytes);
}

function countInbox(commit: Commit, keys: NetworkKeys, feed: string, entries: number, bytes: number): void {
  commit.add('HINCRBY', keys.ledger, LEDGER.inboxEntries(feed), entries);
  commit.add('HINCRBY', keys.ledger, LEDGER.waitingBytes('inbox'), bytes);
}
