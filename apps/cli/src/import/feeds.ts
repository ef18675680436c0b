import { at, range } from '@linepulse/base';
import { diffMessage, formatNamed, newFeedState } from '@linepulse/formats';
import { GTFS_REALTIME, judgeSnapshot, NEW_FEED_CLOCK } from '@linepulse/formats/gtfs-realtime';
import { ENTITY_TYPES } from '@linepulse/model';
import { Coverage, hashOfLine, type Stretch } from '@linepulse/observing';
import type { FeedRecord } from '@linepulse/statistics/visits';
import type { Timetable } from '@linepulse/timetable';
import { sortIntoFeeds } from '../recordings/sort-feeds.ts';
import type { Body, ImportedFeed } from './body.ts';
import type { Catalogue, Snapshot } from './finding/catalogue.ts';
import { readWhole } from './finding/places.ts';

const PREFIX = 'imported-';
const SAMPLED_BODIES = 8;

type TimetablesOf = (body: Body) => Promise<Timetable[]>;

/** What a feed tells of, by which it is known again: its lines, and for want of a line a trip or a vehicle. */
interface Subjects {
  lines: Set<number>;
  names: Set<string>;
}

export interface KnownFeed extends ImportedFeed, Subjects {}

function accepted(snapshots: Snapshot[]): Body[] {
  let clock = NEW_FEED_CLOCK;
  return snapshots.flatMap((snapshot) => {
    const { verdict, time, clock: next } = judgeSnapshot(clock, snapshot);
    clock = next;
    const { receivedAtMs, place } = snapshot;
    return verdict === 'accepted' ? { format: GTFS_REALTIME.name, time, receivedAtMs, place } : [];
  });
}

async function subjectsOf(bodies: Body[], timetablesOf: TimetablesOf): Promise<Subjects> {
  const subjects: Subjects = { lines: new Set(), names: new Set() };
  const indexes = range(SAMPLED_BODIES).map((part) => Math.floor(((part + 0.5) * bodies.length) / SAMPLED_BODIES));
  for (const body of new Set(indexes.map((index) => at(bodies, index)))) {
    const read = formatNamed(body.format).archiveReader(null);
    const { message } = read({ ...body, gzipped: readWhole(body.place) }, await timetablesOf(body));
    const diffs = diffMessage(newFeedState(), message, { heartbeatSeconds: 0, evictAfterPolls: 1 });
    for (const { entity, value } of diffs.flatMap(({ publication }) => publication.changes)) {
      if (entity === 'alert') continue;
      subjects.lines.add(hashOfLine(value.line));
      subjects.names.add(value.line ?? value.key);
    }
  }
  return subjects;
}

const sharedBy = <Item>(one: Set<Item>, other: Set<Item>) => [...one].filter((item) => other.has(item)).length;
const areAlike = <Item>(one: Set<Item>, other: Set<Item>) => 2 * sharedBy(one, other) >= Math.min(one.size, other.size);
const linesOf = ({ lines }: FeedRecord) => new Set(lines.map(([hash]) => hash));

/** Two archives of one feed may have been named differently, and overlap. What they tell of shows them to be one. */
async function feedsOfSnapshots(snapshots: Snapshot[], timetablesOf: TimetablesOf) {
  const feeds: (Subjects & { kind: string; snapshots: Snapshot[] })[] = [];
  for (const { holds, bodies } of sortIntoFeeds(snapshots)) {
    const kind = holds[0] ?? 'other';
    const subjects = await subjectsOf(accepted(bodies), timetablesOf);
    const same = feeds.find((feed) => feed.kind === kind && areAlike(feed.names, subjects.names));
    if (!same) feeds.push({ kind, snapshots: bodies, ...subjects });
    else {
      same.snapshots = same.snapshots.concat(bodies).sort((a, b) => a.timeMs - b.timeMs);
      for (const line of subjects.lines) same.lines.add(line);
      for (const name of subjects.names) same.names.add(name);
    }
  }
  return [...ENTITY_TYPES, 'other']
    .flatMap((kind) => feeds.filter((feed) => feed.kind === kind))
    .map(({ kind, snapshots, ...subjects }) => ({ stem: `${kind}s`, bodies: accepted(snapshots), ...subjects }));
}

/** Two archivers may write one body, and a source accepts a snapshot again after Redis was emptied. */
function withoutRepeats(bodies: Body[]): Body[] {
  let last: Body | undefined;
  return bodies
    .sort((a, b) => a.receivedAtMs - b.receivedAtMs)
    .filter((body) => {
      const isCopy =
        body.receivedAtMs === last?.receivedAtMs && body.place.zipped?.checksum === last.place.zipped?.checksum;
      if (last && (formatNamed(body.format).isSnapshot ? body.time <= last.time : isCopy)) return false;
      last = body;
      return true;
    });
}

/**
 * The feeds that were found. One that was imported before gets the same id again, so that its rows are stored once,
 * and one that was not gets an id of its own, so that it replaces no other's.
 */
export async function feedsIn(
  found: Catalogue,
  stored: FeedRecord[],
  timetablesOf: TimetablesOf,
): Promise<KnownFeed[]> {
  const feeds: KnownFeed[] = [];
  for (const id of new Set([...(found.settings?.feeds ?? []), ...found.archived.keys()])) {
    const bodies = withoutRepeats(found.archived.get(id) ?? []);
    if (bodies.length > 0) feeds.push({ id, bodies, ...(await subjectsOf(bodies, timetablesOf)) });
  }
  const unnamed = await feedsOfSnapshots(found.snapshots, timetablesOf);
  const { bodies } = found.hfp;
  if (bodies.length > 0) unnamed.push({ stem: 'hfp', bodies, ...(await subjectsOf(bodies, timetablesOf)) });
  for (const { stem, ...feed } of unnamed) {
    const ids = range(stored.length + feeds.length + 1)
      .map((index) => `${PREFIX}${stem}${index ? `-${index + 1}` : ''}`)
      .filter((id) => !feeds.some((other) => other.id === id));
    const earlier = stored.find((record) => ids.includes(record.feed) && areAlike(linesOf(record), feed.lines));
    const unused = ids.filter((id) => !stored.some((record) => record.feed === id));
    feeds.push({ id: earlier?.feed ?? at(unused, 0), ...feed });
  }
  return feeds;
}

/** The time in which the history has the same lines from feeds with other ids, whose rows would not replace these. */
export function watchedByOthers(feeds: KnownFeed[], stored: FeedRecord[]): Record<'live' | 'any', Stretch[]> {
  const others = stored.filter(
    (record) =>
      !feeds.some(({ id }) => id === record.feed) && feeds.some(({ lines }) => sharedBy(lines, linesOf(record))),
  );
  const timeOf = (records: FeedRecord[]) => new Coverage(records.flatMap(({ stretches }) => stretches)).stretches;
  return { live: timeOf(others.filter(({ feed }) => !feed.startsWith(PREFIX))), any: timeOf(others) };
}
