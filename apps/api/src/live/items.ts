import {
  type Alert,
  type EntityType,
  presentAlert,
  presentTrip,
  presentVehicle,
  type Trip,
  type Vehicle,
} from '@linepulse/model';
import { linesOfAlert } from './alerts.ts';
import type { Names } from './names.ts';
import type { Shapes } from './shapes.ts';

/** What filters go by. */
export interface Scope {
  entity: EntityType;
  lines: readonly string[] | 'any';
  lat: number | null;
  lon: number | null;
}

/** An entity in its public shape. It never changes, so every client can share it. */
export interface Item<Type extends EntityType = EntityType> extends Scope {
  entity: Type;
  feed: string;
  key: string;
  value: Shapes[Type];
}

/** Feed ids hold no spaces. */
export const identityOf = ({ entity, feed, key }: Pick<Item, 'entity' | 'feed' | 'key'>): string =>
  `${entity} ${feed} ${key}`;

export const listOfLine = (line: string | null): string[] => (line === null ? [] : [line]);

export function tripItem(feed: string, trip: Trip, publishedAt: number, names: Names): Item<'trip'> {
  const value = Object.assign(presentTrip(trip, publishedAt), {
    lineName: names.line(trip.line)?.name ?? null,
    headsign: names.trip(trip)?.headsign ?? null,
    stopName: names.stop(trip.stop)?.name ?? null,
    feed,
  });
  return { entity: 'trip', feed, key: trip.key, value, lines: listOfLine(trip.line), lat: null, lon: null };
}

export function vehicleItem(feed: string, vehicle: Vehicle, trip: Trip | undefined, names: Names): Item<'vehicle'> {
  const plain = presentVehicle(vehicle, trip);
  const instance = trip ?? vehicle.trip;
  const value = Object.assign(plain, {
    lineName: plain.lineName ?? names.line(plain.line)?.name ?? null,
    headsign: plain.headsign ?? (instance && names.trip(instance)?.headsign) ?? null,
    stopName: names.stop(plain.stop)?.name ?? null,
    feed,
  });
  const { lat, lon } = vehicle;
  return { entity: 'vehicle', feed, key: vehicle.key, value, lines: listOfLine(value.line), lat, lon };
}

export function alertItem(feed: string, alert: Alert, names: Names): Item<'alert'> {
  const value = { ...presentAlert(alert), feed };
  const lines = linesOfAlert(alert.selectors, names);
  return { entity: 'alert', feed, key: alert.key, value, lines, lat: null, lon: null };
}
