import type { Alert, Trip, Vehicle } from '@linepulse/api/answers';

const agrees = <Value>(selected: Value | null, own: Value | null | undefined): boolean =>
  selected === null || (own ?? selected) === selected;

/** Whether an alert of a vehicle's line may be about its journey, and not about another trip, day or direction. */
export const concernsJourney = (
  { selectors }: Pick<Alert, 'selectors'>,
  vehicle: Pick<Vehicle, 'line' | 'tripId' | 'direction'>,
  trip: Pick<Trip, 'serviceDate' | 'startTime'> | undefined,
): boolean =>
  selectors.some(
    ({ line, tripId, direction, serviceDate, startTime }) =>
      agrees(line, vehicle.line) &&
      agrees(tripId, vehicle.tripId) &&
      agrees(direction, vehicle.direction) &&
      agrees(serviceDate, trip?.serviceDate) &&
      agrees(startTime, trip?.startTime),
  );
