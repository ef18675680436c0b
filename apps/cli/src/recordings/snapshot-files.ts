import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import { FEED_LIMITS, judgeSnapshot, NEW_FEED_CLOCK, openFeed, readAccepted } from '@linepulse/formats/gtfs-realtime';
import type { Logger } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import { receiptTimeMs } from './file-time.ts';
import type { Receipt, Recording } from './recording.ts';

/** A folder of saved polls, or just one, in order of snapshot time. A file that is no feed is a bad poll: left out. */
export function snapshotRecording(feed: string, path: string, log: Logger): Recording {
  const files = filesAt(path)
    .flatMap((file) => {
      try {
        return timed(file);
      } catch (error) {
        if (!(error instanceof InputError) || file === path) throw error;
        log.warn(`${file} is left out. ${error.message}`);
        return [];
      }
    })
    .sort((a, b) => a.timeMs - b.timeMs || a.receivedAtMs - b.receivedAtMs);
  if (files.length === 0) {
    const advice = 'Give a folder of GTFS-Realtime files for each feed, not the folder above them.';
    throw new InputError('empty-recording', `${path} holds no snapshots.`, advice);
  }

  function* receipts(): Iterable<Receipt> {
    let clock = NEW_FEED_CLOCK;
    for (const { file, ...poll } of files) {
      const judgement = judgeSnapshot(clock, poll);
      clock = judgement.clock;
      if (judgement.verdict !== 'accepted') continue;
      const read = (timetables: readonly Timetable[]) =>
        readAccepted(openFeed(readFileSync(file)), judgement.time, timetables);
      yield { timeMs: judgement.time * 1000, receivedAtMs: poll.receivedAtMs, read };
    }
  }
  return { feed, receipts };
}

function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => !name.startsWith('.'))
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((name) => join(path, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

function timed(file: string) {
  const { size, mtimeMs } = statSync(file);
  if (size > FEED_LIMITS.bodyBytes) throw new InputError('too-large', 'It is larger than a feed may be.');
  const { headerTime, digest } = openFeed(readFileSync(file));
  const receivedAtMs = receiptTimeMs(file, mtimeMs, headerTime);
  const { time } = judgeSnapshot(NEW_FEED_CLOCK, { headerTime, digest, receivedAtMs });
  return { file, headerTime, digest, receivedAtMs, timeMs: time * 1000 };
}
