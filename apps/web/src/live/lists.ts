import type { Line, Trip } from '@linepulse/api/answers';
import { byName } from '../format/quantities.ts';
import type { LiveNetwork } from './live-network.ts';

export type NamedLine = Pick<Line, 'id' | 'name'> & Partial<Line>;

/** The timetable's lines, and those that only the feeds name, in order of name. */
export function knownLines(timetabled: ReadonlyMap<string, NamedLine>, { trips, vehicles }: LiveNetwork): NamedLine[] {
  const lines = new Map<string, NamedLine>(timetabled);
  for (const { line, lineName } of [...[...vehicles.values()].map(({ vehicle }) => vehicle), ...trips.values()]) {
    if (line !== null && !lines.has(line)) lines.set(line, { id: line, name: lineName ?? line });
  }
  return [...lines.values()].sort((a, b) => byName(a.name, b.name));
}

/** Each trip once, however many feeds hold it, as told by a feed that knows its delay. */
export function distinctTrips(live: LiveNetwork): Trip[] {
  const trips = new Map<string, Trip>();
  for (const trip of live.trips.values()) {
    if (!trips.has(trip.key) || trip.delay !== null) trips.set(trip.key, trip);
  }
  return [...trips.values()];
}
