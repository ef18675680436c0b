import { diffSnapshot } from '@linepulse/diff';
import type { FeedFormat } from '@linepulse/formats';
import { field, type PackedSnapshot, SNAPSHOT } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { type Feed, openFeed } from './feed.ts';
import { packSnapshot } from './snapshot.ts';

/** What a source makes of a body that it has accepted with the snapshot time `time`. */
export function readAccepted(feed: Feed, time: number, timetables: readonly Timetable[]) {
  const { snapshot, counts: _counts, ...review } = packSnapshot(feed, time, timetables);
  return { message: { type: 'snapshot', snapshot } as const, time, review };
}

export const GTFS_REALTIME: FeedFormat<{ type: 'snapshot'; snapshot: PackedSnapshot }> = {
  name: 'gtfs-realtime',
  extension: 'pb',
  type: 'snapshot',
  fields: { snapshot: field.object(SNAPSHOT) },
  isSnapshot: true,
  shareOfEntities: 1,
  archiveReader: () => (body, timetables) => readAccepted(openFeed(body.gzipped), body.time, timetables),
  newTables: () => ({}),
  diff: (state, { snapshot }, options) => [diffSnapshot(state, snapshot, options)],
  finish: () => [],
};
