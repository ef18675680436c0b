import { at } from '@linepulse/base';
import { plainJson } from '@linepulse/codecs';
import { Commit, discard, readStream, unwrap, wrap } from '@linepulse/engine';
import { formatNamed } from '@linepulse/formats';
import { MINUTE } from '@linepulse/model';
import { archiveIn, prepareForArchive } from './archive.ts';
import type { BodyRecord } from './archive-inbox.ts';
import { appendToInbox } from './inbox.ts';
import type { FeedRef } from './keys.ts';
import { keepLatestBody } from './latest-body.ts';
import { networkOf, type Runtime } from './runtime.ts';
import { noteReview, redactRejects, redactReview } from './source-status.ts';

// Trips read without their timetable get other names and no plan. So while a network's first one is being imported,
// its sources keep their bodies in Redis as they came, and read them afterwards.

/** For each feed. Past either, it goes on without the timetable, and nothing that was held is lost. */
export const HOLD_LIMITS = { seconds: 15 * MINUTE, bytes: 64 * 2 ** 20 };

/** In the feed's source hash. The sums stay after a release, so that a feed which has given up does not hold again. */
export const HELD_FIELDS = { bodies: 'status:heldBodies', seconds: 'held-seconds', bytes: 'held-bytes' };

type HeldRecord = Omit<BodyRecord, 'timetableIds'>;
const codec = plainJson<HeldRecord>();
const streamKey = ({ broker }: Runtime, { network, feed }: FeedRef) => broker.keys(network).held(feed);

/** @param seconds how much of the feed's time the body stands for */
export function holdBody(
  commit: Commit,
  runtime: Runtime,
  ref: FeedRef,
  record: HeldRecord,
  gzipped: Buffer,
  seconds: number,
) {
  const keys = runtime.broker.keys(ref.network);
  const [inline, blob] = wrap(commit, keys.blobs, gzipped);
  return commit
    .add('XADD', streamKey(runtime, ref), '*', 'record', codec.encode(record), 'body', inline, 'blob', blob)
    .add('HINCRBY', keys.source(ref.feed), HELD_FIELDS.bodies, 1)
    .add('HINCRBY', keys.source(ref.feed), HELD_FIELDS.bytes, gzipped.length)
    .add('HINCRBYFLOAT', keys.source(ref.feed), HELD_FIELDS.seconds, seconds);
}

/**
 * Says whether a feed's next body must be held. If not, it has first passed on all that were, in order.
 * Any number of processes may do this at once.
 */
export async function holdOrRelease(runtime: Runtime, ref: FeedRef): Promise<boolean> {
  const { broker, timetables } = runtime;
  const fields = await broker.redis.hmget(broker.keys(ref.network).source(ref.feed), ...Object.values(HELD_FIELDS));
  const [bodies = 0, seconds = 0, bytes = 0] = fields.map(Number);
  const hasRoom = seconds < HOLD_LIMITS.seconds && bytes < HOLD_LIMITS.bytes;
  if (hasRoom && (await timetables.isAwaited(ref.network))) return true;
  if (bodies > 0) await releaseHeld(runtime, ref);
  return false;
}

async function releaseHeld(runtime: Runtime, ref: FeedRef): Promise<void> {
  const { broker, redact, log } = runtime;
  const { network, feed } = ref;
  const timetables = await runtime.timetables.inUse(network);
  if (timetables.length === 0) log.warn(`Feed ${network}/${feed} goes on without the timetable, which has not come`);
  const timetableIds = timetables.map(({ id }) => id);
  const key = streamKey(runtime, ref);
  let read: ReturnType<ReturnType<typeof formatNamed>['archiveReader']> | undefined;
  for (;;) {
    const [entry] = await readStream(broker.redis, key, null, { maxEntries: 1 });
    if (!entry) return;
    const [record, blob] = [codec.decode(at(entry.values, 0)), String(entry.values[2])];
    const { time, receivedAtMs } = record;
    const commit = new Commit().takeEntries(key, [entry]);
    discard(commit.add('HINCRBY', broker.keys(network).source(feed), HELD_FIELDS.bodies, -1), blob);
    const gzipped = await unwrap(broker.redis, at(entry.values, 1), blob);
    if (!gzipped) {
      await commit.run(broker.redis);
      continue;
    }
    read ??= formatNamed(record.format).archiveReader(networkOf(runtime, network)?.timeZone ?? null);
    const { message, review: quoting } = read({ gzipped, time }, timetables);
    const review = quoting && redactReview(quoting, redact);
    if (review) await noteReview(commit, broker, ref, review, receivedAtMs);
    if (message.type === 'snapshot') message.snapshot = redactRejects(message.snapshot, redact);
    keepLatestBody(commit, broker.keys(network), feed, time, review, gzipped);
    await archiveIn(
      commit,
      runtime,
      network,
      { ...record, timetableIds },
      prepareForArchive(runtime, { bytes: gzipped, gzipped }),
    );
    await appendToInbox(broker, ref, { message, receivedAtMs, review, timetableIds }, commit);
  }
}
