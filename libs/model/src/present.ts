import { ALERT, TRIP, type Trip, VEHICLE, type Vehicle } from './entities.ts';
import { presenterOf } from './generated.ts';

// The public shapes of entities: the same in the API's lists, on the change stream and on the command line.

export const presentTrip = presenterOf('trip', 'key', TRIP);
export const presentAlert = presenterOf('alert', 'id', ALERT);
const presentOwnFields = presenterOf('vehicle', 'id', VEHICLE);

/** @param trip the vehicle's trip, from whichever feed has it */
export const presentVehicle = (vehicle: Vehicle, trip?: Trip) =>
  Object.assign(presentOwnFields(vehicle), {
    line: vehicle.line ?? trip?.line ?? null,
    direction: vehicle.trip?.direction ?? trip?.direction ?? null,
    tripId: vehicle.trip?.tripId ?? null,
    tripKey: trip?.key ?? vehicle.trip?.key ?? null,
    stop: vehicle.stop ?? trip?.stop ?? null,
    delay: vehicle.delay ?? trip?.delay ?? null,
  });
