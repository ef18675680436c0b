import type { Archive, RunSettings, SegmentFile } from '@linepulse/archiver';
import { getOrCreate, InputError } from '@linepulse/base';
import type { FeedFormat } from '@linepulse/diff';
import { compareEntryIds } from '@linepulse/engine';
import { type FeedMessage, formatNamed } from '@linepulse/formats';
import { MINUTE } from '@linepulse/model';
import type { ArchiveEntry } from '@linepulse/pipeline';
import { LRUCache } from 'lru-cache';
import type { Receipt, Recording } from './recording.ts';

// Trips under way, last predictions and vehicles' fixes need what came just before and after a range.
const MARGIN_SECONDS = 15 * MINUTE;

type Reader = ReturnType<FeedFormat<FeedMessage>['archiveReader']>;

export interface TimeRange {
  from: number;
  to: number;
}

export const ALL_TIME: TimeRange = { from: 0, to: 10 ** 11 };

export interface ArchivedRun {
  recordings: Recording[];
  settings: RunSettings;
  /** In order of first use. */
  timetableIds: string[];
}

/** A range of a network's archive as one recording for each feed, read as the live run read it. */
export async function archivedRun(archive: Archive, range: TimeRange): Promise<ArchivedRun> {
  const [from, to] = [range.from - MARGIN_SECONDS, range.to + MARGIN_SECONDS];
  const inRange = ({ time }: ArchiveEntry) => time >= from && time < to;
  // The feeds are played side by side, so they want the same few segments at any moment.
  const segments = new LRUCache({ max: 4, fetchMethod: (file: SegmentFile) => archive.readSegment(file) });
  const filesByFeed = new Map<string, Set<SegmentFile>>();
  const timetableIds = new Set<string>();
  let settings: RunSettings | undefined;
  for (const file of (await archive.segmentFiles()).filter((each) => each.to >= from && each.from < to)) {
    const segment = await segments.forceFetch(file);
    settings = segment.settings;
    for (const entry of segment.entries.filter(inRange)) {
      getOrCreate(filesByFeed, entry.feed, () => new Set<SegmentFile>()).add(file);
      for (const id of entry.timetableIds.toReversed()) timetableIds.add(id);
    }
  }
  if (!settings || filesByFeed.size === 0) {
    throw new InputError(
      'empty-recording',
      `${archive.folder} holds nothing from that time.`,
      'Check --from and --to.',
    );
  }

  async function* receiptsOf(feed: string): AsyncIterable<Receipt> {
    const readers = new Map<string, Reader>();
    let last: ArchiveEntry | undefined;
    for (const file of filesByFeed.get(feed) ?? []) {
      for (const entry of (await segments.forceFetch(file)).entries) {
        if (entry.feed !== feed || !inRange(entry) || (last && repeats(entry, last))) continue;
        last = entry;
        const { format, receivedAtMs, timetableIds } = entry;
        const read = getOrCreate(readers, format, () => formatNamed(format).archiveReader(settings?.timeZone ?? null));
        yield {
          timeMs: receivedAtMs,
          receivedAtMs,
          timetableIds,
          body: () => entry.gzipped,
          read: (timetables) => read(entry, timetables),
        };
      }
    }
  }
  const feeds = [...new Set([...settings.feeds, ...filesByFeed.keys()])].filter((feed) => filesByFeed.has(feed));
  return {
    recordings: feeds.map((feed) => ({ feed, receipts: () => receiptsOf(feed) })),
    settings,
    timetableIds: [...timetableIds],
  };
}

/** Two archivers may write one body, and a source accepts a snapshot again after Redis was emptied. */
const repeats = (entry: ArchiveEntry, last: ArchiveEntry): boolean =>
  compareEntryIds(entry.id, last.id) <= 0 || (formatNamed(entry.format).isSnapshot && entry.time <= last.time);
