import { AS_IS, fields, listOf, TRIP_INSTANCE, TRIP_INSTANCE_FIELDS } from '@linepulse/model';
import type { Candidate, Sighting } from '../merging/sighting.ts';
import type { NotedCall, Run, Track } from './state.ts';

const CALL_NAME_FIELDS = { stop: AS_IS, sequence: AS_IS, noticedAt: AS_IS };
const WORD_FIELDS = { ...CALL_NAME_FIELDS, source: AS_IS, skipped: AS_IS, saidAt: AS_IS };
const LISTING_FIELDS = { serviceDate: AS_IS, status: AS_IS, statusAt: AS_IS, firstSeen: AS_IS, lastSeen: AS_IS };

export const RUN = fields<Run>({
  ...LISTING_FIELDS,
  feed: AS_IS,
  trip: TRIP_INSTANCE,
  isListed: AS_IS,
  calls: listOf(fields<NotedCall>({ ...WORD_FIELDS, arrival: AS_IS, departure: AS_IS })),
});

export const TRACK = fields<Track>({
  vehicle: AS_IS,
  heardAt: AS_IS,
  said: AS_IS,
  place: AS_IS,
  placedAt: AS_IS,
  enteredAt: AS_IS,
  arrival: AS_IS,
  isDoubted: AS_IS,
  phase: AS_IS,
  lap: AS_IS,
});

const CANDIDATE = fields<Candidate>({
  ...WORD_FIELDS,
  station: AS_IS,
  plannedArrival: AS_IS,
  plannedDeparture: AS_IS,
  timing: AS_IS,
  isFirst: AS_IS,
  isLast: AS_IS,
  actualArrival: AS_IS,
  actualDeparture: AS_IS,
  vehicleId: AS_IS,
});

export const SIGHTING = fields<Sighting>({
  ...TRIP_INSTANCE_FIELDS,
  ...LISTING_FIELDS,
  added: AS_IS,
  isDated: AS_IS,
  visits: listOf(CANDIDATE),
});
