import { AS_IS, fields, listOf } from '@linepulse/base';
import { packingOf, TRIP_INSTANCE } from '@linepulse/model';
import type { NotedCall, Run, Track } from './state.ts';

const NOTED_CALL = fields<NotedCall>({
  stop: AS_IS,
  sequence: AS_IS,
  noticedAt: AS_IS,
  source: AS_IS,
  skipped: AS_IS,
  saidAt: AS_IS,
  arrival: AS_IS,
  departure: AS_IS,
});

export const RUN = fields<Run>({
  serviceDate: AS_IS,
  status: AS_IS,
  statusAt: AS_IS,
  firstSeen: AS_IS,
  lastSeen: AS_IS,
  feed: AS_IS,
  trip: packingOf(TRIP_INSTANCE),
  isListed: AS_IS,
  calls: listOf(NOTED_CALL),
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
