import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Watch } from './coverage.ts';
import type { Candidate, Sighting } from './merging/sighting.ts';

/** What one step of a shard adds to the stored trips, and to the record of what was watched. */
export interface VisitNews {
  sightings: Sighting[];
  watches: Watch[];
}

// Spelt out, as thousands pass at every snapshot, and `fields` would take twice as long over them.

const packVisit = (visit: Candidate) =>
  [
    visit.stop,
    visit.sequence,
    visit.noticedAt,
    visit.source,
    visit.skipped,
    visit.saidAt,
    visit.station,
    visit.plannedArrival,
    visit.plannedDeparture,
    visit.timing,
    visit.isFirst,
    visit.isLast,
    visit.actualArrival,
    visit.actualDeparture,
    visit.vehicleId,
  ] as const;

const unpackVisit = (packed: ReturnType<typeof packVisit>): Candidate => ({
  stop: packed[0],
  sequence: packed[1],
  noticedAt: packed[2],
  source: packed[3],
  skipped: packed[4],
  saidAt: packed[5],
  station: packed[6],
  plannedArrival: packed[7],
  plannedDeparture: packed[8],
  timing: packed[9],
  isFirst: packed[10],
  isLast: packed[11],
  actualArrival: packed[12],
  actualDeparture: packed[13],
  vehicleId: packed[14],
});

const packSighting = (trip: Sighting) =>
  [
    trip.key,
    trip.tripId,
    trip.serviceDate,
    trip.startTime,
    trip.line,
    trip.direction,
    trip.timetableId,
    trip.added,
    trip.status,
    trip.statusAt,
    trip.firstSeen,
    trip.lastSeen,
    trip.isDated,
    trip.visits.map(packVisit),
  ] as const;

const unpackSighting = (packed: ReturnType<typeof packSighting>): Sighting => ({
  key: packed[0],
  tripId: packed[1],
  serviceDate: packed[2],
  startTime: packed[3],
  line: packed[4],
  direction: packed[5],
  timetableId: packed[6],
  added: packed[7],
  status: packed[8],
  statusAt: packed[9],
  firstSeen: packed[10],
  lastSeen: packed[11],
  isDated: packed[12],
  visits: packed[13].map(unpackVisit),
});

/** News waits in this form in Redis and in the database, so a change to it needs a migration. */
export const packVisitNews = ({ sightings, watches }: VisitNews): Buffer =>
  deflateRawSync(JSON.stringify([sightings.map(packSighting), watches]), { level: constants.Z_BEST_SPEED });

export function unpackVisitNews(bytes: Buffer): VisitNews {
  const [sightings, watches] = JSON.parse(inflateRawSync(bytes).toString());
  return { sightings: sightings.map(unpackSighting), watches };
}
