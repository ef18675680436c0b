import type { Trip } from '@linepulse/api/answers';
import type { LiveNetwork } from './live-network.ts';

/** Each trip once, however many feeds hold it, as told by a feed that knows its delay. */
export function distinctTrips(live: LiveNetwork): Trip[] {
  const trips = new Map<string, Trip>();
  for (const trip of live.trips.values()) {
    if (!trips.has(trip.key) || trip.delay !== null) trips.set(trip.key, trip);
  }
  return [...trips.values()];
}
