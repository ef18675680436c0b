import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '@linepulse/base';
import { judgeSnapshot, NEW_FEED_CLOCK, openFeed, readAccepted } from '@linepulse/formats/gtfs-realtime';
import type { Logger } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import type { Receipt, Recording } from './recording.ts';
import { lookAtBody } from './saved-body.ts';
import { sortIntoFeeds } from './sort-feeds.ts';

/** The feeds in a folder of saved polls, or in just one. A file that is no feed is a bad poll: left out. */
export function snapshotRecordings(name: string, path: string, log: Logger): Recording[] {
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
    .sort((a, b) => a.receivedAtMs - b.receivedAtMs);
  if (files.length === 0) {
    const advice = 'Give a folder of GTFS-Realtime files for each feed, not the folder above them.';
    throw new InputError('empty-recording', `${path} holds no snapshots.`, advice);
  }
  const feeds = sortIntoFeeds(files);
  return feeds.map(({ holds, bodies }) =>
    recordingOf(feeds.length === 1 ? name : `${name}-${holds[0] ? `${holds[0]}s` : 'empty'}`, bodies),
  );
}

function recordingOf(feed: string, files: ReturnType<typeof timed>[]): Recording {
  function* receipts(): Iterable<Receipt> {
    let clock = NEW_FEED_CLOCK;
    for (const { file, ...poll } of files) {
      const judgement = judgeSnapshot(clock, poll);
      clock = judgement.clock;
      if (judgement.verdict !== 'accepted') continue;
      const read = (timetables: readonly Timetable[]) =>
        readAccepted(openFeed(readFileSync(file)), judgement.time, timetables);
      yield { timeMs: judgement.time * 1000, receivedAtMs: poll.receivedAtMs, read, body: () => readFileSync(file) };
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
  return { file, name: basename(file), ...lookAtBody(file, statSync(file), () => readFileSync(file)) };
}
