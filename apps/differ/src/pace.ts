import { MINUTE } from '@linepulse/model';
import { type FeedRef, OFFSET, Offsets, type Runtime, readSourceStatus } from '@linepulse/pipeline';

// The shards wait only some minutes of feed time for a feed that is behind, as it may have died. So while a backlog is
// worked off, or held bodies are read, no feed may race ahead of another whose input is there.

export const MAX_LEAD_SECONDS = 2 * MINUTE;
/** A source that has been silent for longer may never pass on what it holds. */
const SOURCE_ALIVE_MS = 60_000;

async function isReleasing({ broker, clock, timetables }: Runtime, ref: FeedRef): Promise<boolean> {
  const { heldBodies, polledAtMs = 0 } = await readSourceStatus(broker, ref);
  return !!heldBodies && clock() - polledAtMs < SOURCE_ALIVE_MS && !(await timetables.isAwaited(ref.network));
}

/** Whether a feed is further than this ahead of another that has input waiting. No two can wait for each other. */
export async function isAhead(runtime: Runtime, { network, feed }: FeedRef, offsets: Offsets, seconds: number) {
  const time = offsets.count(OFFSET.differTime(feed));
  if (time - offsets.earliestTime <= seconds) return false;
  for (const other of offsets.feeds) {
    if (time - offsets.count(OFFSET.differTime(other)) <= seconds) continue;
    const [inbox, itsTime] = [OFFSET.inboxEntries(other), OFFSET.differTime(other)];
    // The offsets of other feeds may be a second old, which is too long to wait for nothing.
    const now = offsets.count(inbox) > 0 ? await Offsets.readOwn(runtime.broker, network, [inbox, itsTime]) : offsets;
    if (time - now.count(itsTime) <= seconds) continue;
    if (now.count(inbox) > 0 || (await isReleasing(runtime, { network, feed: other }))) return true;
  }
  return false;
}
