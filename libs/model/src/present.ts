import type { Alert, Trip, Vehicle } from './entities.ts';
import { isoOrNull } from './time.ts';

// The public shapes of entities: the same in the API's lists, on the change stream and on the command line.

export const presentTrip = (trip: Trip) => ({
  entity: 'trip' as const,
  key: trip.key,
  tripId: trip.tripId,
  serviceDate: trip.serviceDate,
  startTime: trip.startTime,
  line: trip.line,
  direction: trip.direction,
  status: trip.status,
  stop: trip.stop,
  station: trip.station,
  delay: trip.delay,
  predictedTime: isoOrNull(trip.predictedTime),
});

/** @param trip the vehicle's trip, from whichever feed has it */
export const presentVehicle = (vehicle: Vehicle, trip?: Trip) => ({
  entity: 'vehicle' as const,
  id: vehicle.key,
  label: vehicle.label,
  lat: vehicle.lat,
  lon: vehicle.lon,
  speed: vehicle.speed,
  bearing: vehicle.bearing,
  line: vehicle.line ?? trip?.line ?? null,
  direction: vehicle.trip?.direction ?? trip?.direction ?? null,
  tripId: vehicle.trip?.tripId ?? null,
  tripKey: trip?.key ?? vehicle.trip?.key ?? null,
  stop: vehicle.stop ?? trip?.stop ?? null,
  delay: vehicle.delay ?? trip?.delay ?? null,
  lineName: vehicle.lineName,
  headsign: vehicle.headsign,
  time: isoOrNull(vehicle.time),
});

export const presentAlert = ({ key, activePeriods, ...content }: Alert) => ({
  entity: 'alert' as const,
  id: key,
  ...content,
  activePeriods: activePeriods.map(({ start, end }) => ({ start: isoOrNull(start), end: isoOrNull(end) })),
});
