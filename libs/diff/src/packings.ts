import type { Call, Packing, Trip } from '@linepulse/model';
import type { HeldCalls, Tracked } from './state.ts';

const packTrip = ({ value: trip, publishedAt, missingSince }: Tracked<Trip>) =>
  [
    [trip.tripId, trip.serviceDate, trip.startTime, trip.line, trip.direction, trip.timetableId, trip.added ?? null],
    [trip.status, trip.stop, trip.station, trip.delay, trip.predictedTime],
    publishedAt,
    missingSince,
  ] as const;

export const TRACKED_TRIP: Packing<Tracked<Trip>, ReturnType<typeof packTrip>> = {
  pack: packTrip,
  unpack([instance, progress, publishedAt, missingSince], key) {
    const [tripId, serviceDate, startTime, line, direction, timetableId, added] = instance;
    const [status, stop, station, delay, predictedTime] = progress;
    const named = { key, tripId, serviceDate, startTime, line, direction, timetableId, added: added ?? undefined };
    return { value: { ...named, status, stop, station, delay, predictedTime }, publishedAt, missingSince };
  },
};

const packCall = ({ stop, sequence, arrival, departure, skipped }: Call) =>
  [stop, sequence, arrival, departure, skipped] as const;

const packCalls = ({ told, ahead, lastPassed, vehicleId, gone }: HeldCalls) =>
  [told, ahead.map(packCall), lastPassed, vehicleId, gone ?? null] as const;

export const HELD_CALLS: Packing<HeldCalls, ReturnType<typeof packCalls>> = {
  pack: packCalls,
  unpack: ([told, calls, lastPassed, vehicleId, gone]) => ({
    told,
    ahead: calls.map(([stop, sequence, arrival, departure, skipped]) => ({
      stop,
      sequence,
      arrival,
      departure,
      skipped,
    })),
    lastPassed,
    vehicleId,
    ...(gone && { gone }),
  }),
};
