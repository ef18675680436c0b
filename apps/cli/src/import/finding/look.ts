import { messageOf } from '@linepulse/base';
import { FEED_LIMITS, judgeSnapshot, kindsIn, NEW_FEED_CLOCK, openFeed } from '@linepulse/formats/gtfs-realtime';
import { receiptTimeMs } from '../../recordings/file-time.ts';
import { isHfp, unpackedHead } from '../../recordings/hfp-file.ts';
import { type Place, readHead, readWhole } from './places.ts';

export interface FoundFile {
  /** Its path, which goes on into a zip or tar file. */
  name: string;
  place: Place;
  modifiedAtMs: number;
}

export type SnapshotLook = ReturnType<typeof lookAtSnapshot>;
export type FileLook = SnapshotLook | { is: 'zip' | 'tar' | 'hfp' } | { is: 'stray'; because: string };

function lookAtSnapshot({ name, place, modifiedAtMs }: FoundFile) {
  if (place.length > FEED_LIMITS.bodyBytes) throw new Error('It is larger than a feed may be.');
  const feed = openFeed(readWhole(place));
  const { headerTime, digest } = feed;
  const receivedAtMs = receiptTimeMs(name, modifiedAtMs, headerTime);
  const { time } = judgeSnapshot(NEW_FEED_CLOCK, { headerTime, digest, receivedAtMs });
  return { is: 'snapshot' as const, holds: kindsIn(feed), headerTime, digest, receivedAtMs, timeMs: time * 1000 };
}

/** What a file is, by its bytes. */
export function look(file: FoundFile): FileLook {
  try {
    const head = unpackedHead(readHead(file.place));
    if (head.toString('latin1', 0, 4) === 'PK\x03\x04') return { is: 'zip' };
    if (head.toString('latin1', 257, 262) === 'ustar') return { is: 'tar' };
    return isHfp(file.name, head) ? { is: 'hfp' } : lookAtSnapshot(file);
  } catch (error) {
    return { is: 'stray', because: messageOf(error) };
  }
}
