import { Commit } from '@linepulse/engine';
import type { Snapshot } from '@linepulse/model';
import {
  appendToInbox,
  type Broker,
  type FeedRef,
  type InboxMessage,
  OFFSET,
  Offsets,
  outboxOf,
  type Runtime,
} from '@linepulse/pipeline';
import { expect } from 'vitest';

/** For `expect.poll` and `vi.waitFor`: long enough for a machine under load. */
export const PATIENTLY = { timeout: 45_000, interval: 25 };

/** Puts a message in the inbox of a feed of the network `city`, as a source would. */
export async function send(runtime: Runtime, message: InboxMessage, feed = 'trips'): Promise<void> {
  await appendToInbox(runtime.broker, { network: 'city', feed }, { message, receivedAtMs: runtime.clock() });
}

export const sendSnapshot = (runtime: Runtime, snapshot: Snapshot, feed?: string): Promise<void> =>
  send(runtime, { type: 'snapshot', snapshot }, feed);

/** Waits until the differs and shards have read everything, and the outbox is in the database. */
export async function untilDrained({ broker }: Runtime, network = 'city'): Promise<void> {
  await expect
    .poll(async () => {
      const offsets = await Offsets.read(broker, network);
      const rows = (await outboxOf(broker, network).list()).reduce((sum, batch) => sum + batch.rows, 0);
      if (rows > 0) await broker.nudge('write', [{ network, flush: 'flush' }]);
      return { feeds: offsets.feedsWithWork, shards: offsets.shardsWithWork, rows };
    }, PATIENTLY)
    .toEqual({ feeds: [], shards: [], rows: 0 });
}

/** Sends a snapshot, and waits until its changes are on the stream. */
export async function publish(runtime: Runtime, snapshot: Snapshot, feed?: string): Promise<void> {
  await sendSnapshot(runtime, snapshot, feed);
  await expect.poll(async () => (await Offsets.read(runtime.broker, 'city')).feedsWithWork, PATIENTLY).toEqual([]);
}

/** Appends to a feed's inbox an entry whose bytes no differ can read. */
export async function damageInbox(broker: Broker, { network, feed }: FeedRef): Promise<void> {
  const keys = broker.keys(network);
  const [header, message] = [Buffer.from('{}'), Buffer.from('damaged')];
  await new Commit()
    .add('XADD', keys.inbox(feed), '*', 'header', header, 'message', message, 'blob', '')
    .add('HINCRBY', keys.offsets, OFFSET.inboxEntries(feed), 1)
    .add('HINCRBY', keys.offsets, OFFSET.waitingBytes('inbox'), header.length + message.length)
    .run(broker.redis);
}
