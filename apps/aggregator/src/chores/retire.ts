import { Commit } from '@linepulse/engine';
import { toSeconds } from '@linepulse/model';
import {
  appendToInbox,
  holdOrRelease,
  networkOf,
  OFFSET,
  type Offsets,
  type Runtime,
  readSourceStatus,
  storedDiffer,
} from '@linepulse/pipeline';
import { DIFFER_STAGES } from '@linepulse/statistics';

// During a rolling change, a source may have a feed that this process's config does not have yet.
const UNTENDED_AFTER_MS = 30_000;

/**
 * Winds up the feeds that the config no longer lists. What they had held or queued is worked off first; then their entities
 * are announced as removed and their last window closes; then their keys go. Their stored history stays.
 */
export async function retireFeeds(runtime: Runtime, network: string, offsets: Offsets): Promise<void> {
  const { broker, clock } = runtime;
  const keys = broker.keys(network);
  const listed = new Set(networkOf(runtime, network)?.feeds.map(({ id }) => id));
  for (const feed of offsets.feeds.filter((id) => !listed.has(id))) {
    const { polledAtMs = 0, nextPollAtMs = 0, heldBodies } = await readSourceStatus(broker, { network, feed });
    if (clock() < Math.max(polledAtMs, nextPollAtMs) + UNTENDED_AFTER_MS) continue;
    if (heldBodies) {
      await holdOrRelease(runtime, { network, feed });
      continue;
    }
    const fields = [OFFSET.inboxEntries(feed), OFFSET.differCursor(feed), OFFSET.retiredAt(feed)] as const;
    const [inboxField, cursorField, retiredField] = fields;
    const cursor = offsets.text(cursorField);
    const commit = new Commit().expect(keys.offsets, inboxField, '0').expect(keys.offsets, cursorField, cursor);
    if (offsets.text(retiredField) !== cursor) {
      const message = { type: 'end', time: toSeconds(clock()), retire: true } as const;
      await appendToInbox(broker, { network, feed }, { message, receivedAtMs: clock() }, commit);
      continue;
    }
    const tables = storedDiffer(runtime, { network, feed }, DIFFER_STAGES).keys;
    const own = [keys.source, keys.body, keys.listening, keys.held, keys.inbox, keys.differ].map((keyOf) =>
      keyOf(feed),
    );
    for (const key of [...own, ...tables]) commit.add('DEL', key);
    await commit.add('HDEL', keys.offsets, ...fields, OFFSET.hasEnded(feed), OFFSET.differTime(feed)).run(broker.redis);
  }
}
