import { diffSnapshot, type FeedFormat } from '@linepulse/diff';
import { field, type PackedSnapshot, SNAPSHOT } from '@linepulse/model';
import { openFeed } from './feed.ts';
import { readAccepted } from './snapshot.ts';

export const GTFS_REALTIME: FeedFormat<{ type: 'snapshot'; snapshot: PackedSnapshot }> = {
  name: 'gtfs-realtime',
  extension: 'pb',
  type: 'snapshot',
  fields: { snapshot: field.object(SNAPSHOT) },
  isSnapshot: true,
  shareOfEntities: 1,
  archiveReader: () => (body, timetables) => readAccepted(openFeed(body.gzipped), body.time, timetables),
  hasVehicles: ({ snapshot }) => snapshot.vehicles.length > 0,
  newTables: () => ({}),
  diff: (state, { snapshot }, options) => [diffSnapshot(state, snapshot, options)],
  finish: () => [],
};
