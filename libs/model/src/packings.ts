import { AS_IS, type FieldPackings, fields, optional } from '@linepulse/base';
import type { Call, TripInstance } from './entities.ts';

export const TRIP_INSTANCE_FIELDS: FieldPackings<TripInstance> = {
  key: AS_IS,
  tripId: AS_IS,
  serviceDate: AS_IS,
  startTime: AS_IS,
  line: AS_IS,
  direction: AS_IS,
  timetableId: AS_IS,
  added: optional(),
};

export const TRIP_INSTANCE = fields<TripInstance>(TRIP_INSTANCE_FIELDS);

export const CALL_FIELDS: FieldPackings<Call> = {
  stop: AS_IS,
  sequence: AS_IS,
  arrival: AS_IS,
  departure: AS_IS,
  skipped: AS_IS,
};
