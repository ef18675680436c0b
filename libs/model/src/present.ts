import { ALERT, TRIP, type Trip, VEHICLE, type Vehicle } from './entities.ts';
import { presenterOf } from './generated.ts';
import { isoTime } from './time.ts';
import { isFromPosition } from './trip-index.ts';

// The public shapes of entities: the same in the API's lists, on the change stream and on the command line.

export const presentAlert = presenterOf('alert', 'id', ALERT);
const presentTripFields = presenterOf('trip', 'key', TRIP);
const presentOwnFields = presenterOf('vehicle', 'id', VEHICLE);

export const DELAY_SOURCES = ['feed', 'position'] as const;

/** @param publishedAt the time of the snapshot that last gave it a change or a heartbeat */
export const presentTrip = (trip: Trip, publishedAt: number) =>
  Object.assign(presentTripFields(trip), {
    delaySource: DELAY_SOURCES[isFromPosition(trip) ? 1 : 0],
    asOf: isoTime(trip.fixTime ?? publishedAt),
  });

/** @param trip the vehicle's trip, from whichever feed has it */
export const presentVehicle = (vehicle: Vehicle, trip?: Trip) =>
  Object.assign(presentOwnFields(vehicle), {
    line: vehicle.line ?? trip?.line ?? null,
    direction: vehicle.trip?.direction ?? trip?.direction ?? null,
    tripId: vehicle.trip?.tripId ?? null,
    tripKey: trip?.key ?? vehicle.trip?.key ?? null,
    stop: vehicle.stop ?? trip?.stop ?? null,
    delay: vehicle.delay ?? trip?.delay ?? null,
    inferred: vehicle.isInferred ?? false,
  });
