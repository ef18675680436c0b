import { gunzipSync } from 'node:zlib';
import type { FeedFormat } from '@linepulse/diff';
import { field } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { cutPendingHfp, diffHfp } from './diff/batch.ts';
import { type HfpTables, newHfpTables } from './diff/tables.ts';
import { lineParser, type RawMessage } from './lines.ts';
import { HfpReader } from './reader.ts';
import { HFP_BATCH, type HfpBatch } from './report.ts';

/** What a source makes of a batch of messages. */
export function readBatch(reader: HfpReader, messages: Iterable<RawMessage>, timetables: readonly Timetable[]) {
  const batch = reader.read(messages, timetables);
  return { message: { type: 'hfp', batch } as const, time: batch.until, review: reader.dueReview() };
}

export const HFP: FeedFormat<{ type: 'hfp'; batch: HfpBatch }, HfpTables> = {
  name: 'hfp',
  extension: 'hfp',
  type: 'hfp',
  fields: { batch: field.object(HFP_BATCH) },
  isSnapshot: false,
  shareOfEntities: 0.1,
  archiveReader(timeZone) {
    const reader = new HfpReader(timeZone);
    return ({ gzipped, time }, timetables) => {
      const text = gunzipSync(gzipped).toString();
      // An empty body says only that the feed's time had come this far.
      if (text === '')
        return { message: { type: 'hfp', batch: { reports: [], errors: [], skipped: 0, until: time } }, time };
      return readBatch(reader, lineParser()(text.split('\n')), timetables);
    };
  },
  hasVehicles: () => true,
  newTables: newHfpTables,
  diff: (state, { batch }, options) => diffHfp(state, batch, options),
  finish: cutPendingHfp,
};
