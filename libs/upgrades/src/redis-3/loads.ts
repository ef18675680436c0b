import { brotliDecompressSync, inflateRawSync } from 'node:zlib';
import type { PackedPositions } from '@linepulse/statistics/positions';
import type { VisitBatch } from '@linepulse/statistics/visits';

// Format 3 wrote a trip and a visit as the lists of these values. A trip's visits came last.
const TRIP = `key tripId serviceDate startTime line direction timetableId added status statusAt firstSeen lastSeen
  isDated`.split(/\s+/);
const VISIT =
  `stop sequence noticedAt source skipped saidAt station plannedArrival plannedDeparture timing isFirst isLast
  actualArrival actualDeparture vehicleId`.split(/\s+/);
const UNKNOWN = { precision: null, occupancy: null, occupancyPercent: null };
const FIX_BYTES = 15;

const named = (names: string[], values: unknown[]) => Object.fromEntries(names.map((name, at) => [name, values[at]]));

export function readVisitsLoad(bytes: Buffer): VisitBatch {
  const [trips, watches] = JSON.parse(inflateRawSync(bytes).toString());
  const recordOf = (trip: unknown[]) => ({
    ...named(TRIP, trip),
    visits: (trip.at(-1) as unknown[][]).map((visit) => ({ ...named(VISIT, visit), ...UNKNOWN })),
  });
  return { records: trips.map(recordOf), watches };
}

export const readPositionsLoad = (bytes: Buffer): PackedPositions[] =>
  JSON.parse(brotliDecompressSync(bytes).toString()).map((packed: unknown[]) => [...packed, FIX_BYTES]);
