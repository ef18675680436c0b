import { InputError } from '@linepulse/base';
import { FEED_LIMITS, judgeSnapshot, kindsIn, NEW_FEED_CLOCK, openFeed } from '@linepulse/formats/gtfs-realtime';
import { receiptTimeMs } from './file-time.ts';

/** What a saved poll holds, and when it was made. One that is too large is not read. */
export function lookAtBody(path: string, { size, mtimeMs }: { size: number; mtimeMs: number }, read: () => Buffer) {
  if (size > FEED_LIMITS.bodyBytes) throw new InputError('too-large', 'It is larger than a feed may be.');
  const feed = openFeed(read());
  const { headerTime, digest } = feed;
  const receivedAtMs = receiptTimeMs(path, mtimeMs, headerTime);
  const { time } = judgeSnapshot(NEW_FEED_CLOCK, { headerTime, digest, receivedAtMs });
  return { holds: kindsIn(feed), headerTime, digest, receivedAtMs, timeMs: time * 1000 };
}
