import { AS_IS, fields, listOf, orNull, unstored } from '@linepulse/base';
import type { LatLon } from '@linepulse/geo';
import type { Fix, Mark } from '../positions/position.ts';
import type { Point } from './jumps.ts';
import { NOT_LOOKED_FOR } from './known-trips.ts';
import type { Journey } from './state.ts';
import type { Track } from './track.ts';

const PLACE_FIELDS = { lat: AS_IS, lon: AS_IS };
const FIX_FIELDS = { ...PLACE_FIELDS, time: AS_IS, speed: AS_IS, bearing: AS_IS, delay: AS_IS };
const MARK = fields<Mark>({ ...PLACE_FIELDS, time: AS_IS });

const TRACK = fields<Track>({
  feed: AS_IS,
  vehicle: AS_IS,
  count: AS_IS,
  heardAt: AS_IS,
  last: fields<Point>({ ...FIX_FIELDS, gap: AS_IS }),
  speed: AS_IS,
  doubted: orNull(fields<Fix>(FIX_FIELDS)),
  origin: orNull(fields<LatLon>(PLACE_FIELDS)),
  anchor: MARK,
  glimpsedAt: AS_IS,
  kept: MARK,
  metres: AS_IS,
  lastUpdate: unstored(0),
  lastRun: unstored(0),
});

export const JOURNEY = fields<Journey>({
  key: AS_IS,
  alias: AS_IS,
  tracks: listOf(TRACK),
  measuredUntil: AS_IS,
  tripsRevision: unstored(NOT_LOOKED_FOR),
  tripStatus: unstored(null),
  tripDelay: unstored(null),
});
