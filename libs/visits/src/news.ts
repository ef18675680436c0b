import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import { AS_IS, fields, listOf } from '@linepulse/model';
import type { Watch } from './measuring/coverage.ts';
import type { Sighting } from './merging/sighting.ts';
import { SIGHTING } from './observing/packings.ts';

/** What one step of a shard adds to the stored trips, and to the record of what was watched. */
export interface VisitNews {
  sightings: Sighting[];
  watches: Watch[];
}

const NEWS = fields<VisitNews>({ sightings: listOf(SIGHTING), watches: AS_IS });

/** News waits in this form in Redis and in the database, so a change to it needs a migration. */
export const packVisitNews = (news: VisitNews): Buffer =>
  deflateRawSync(JSON.stringify(NEWS.pack(news)), { level: constants.Z_BEST_SPEED });

export const unpackVisitNews = (bytes: Buffer): VisitNews =>
  NEWS.unpack(JSON.parse(inflateRawSync(bytes).toString()), '');
