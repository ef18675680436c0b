import { compressed } from '@linepulse/codecs';
import type { TripRecord, Watch } from '@linepulse/observing';
import { Packr } from 'msgpackr';

/** What one step of a shard adds to the stored trips, and to the record of what was watched. */
export interface VisitBatch {
  records: TripRecord[];
  watches: Watch[];
}

const packr = new Packr({ useRecords: true });

/** How a batch waits in Redis. Each names its fields once, so a field can be added without a new format. */
export const VISIT_BATCH = compressed<VisitBatch>({
  encode: (batch) => packr.pack(batch),
  decode: (bytes) => packr.unpack(bytes),
});
