import { type Alert, InputError, messageOf, type Reject } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { keyAlerts, readAlert } from './alerts.ts';
import type { Entity } from './decode/messages.ts';
import { missingField } from './decode/values.ts';
import type { Feed } from './feed.ts';
import { keepNewest } from './repeats.ts';
import { readTrip, type TripReading } from './trips/read-trip.ts';
import { keyVehicles, positionFault, readVehicle, type VehicleReading } from './vehicles.ts';

/** Every trip, vehicle and alert of a body is in one of these lists. */
export interface Readings {
  trips: TripReading[];
  vehicles: VehicleReading[];
  alerts: Alert[];
  rejects: Reject[];
}

type Kind = Reject['entity'];
type Skip = Pick<Reject, 'reason' | 'detail'>;

const DELETED: Skip = { reason: 'deleted-entity', detail: 'It is marked is_deleted.' };
const UNNAMED_TRIP: Skip = { reason: 'unnamed-trip', detail: 'It has neither a trip id nor a route and start time.' };
const ADDED_TWIN: Skip = { reason: 'added-twin', detail: 'It is also listed as DUPLICATED.' };
const OTHER_ENTITY: Skip = { reason: 'other-entity', detail: 'It holds no trip update, position or alert.' };

function failure(entity: Kind, id: string, error: unknown): Reject {
  if (error instanceof InputError) return { entity, outcome: 'error', reason: error.code, id, detail: error.message };
  return {
    entity,
    outcome: 'error',
    reason: 'malformed-entity',
    id,
    detail: `It cannot be read: ${messageOf(error)}.`,
  };
}

/** One entity at a time, so that a broken one costs only itself. */
export function readEntities(feed: Feed, time: number, timetables: readonly Timetable[]): Readings {
  const found: Readings = { trips: [], vehicles: [], alerts: [], rejects: [] };

  /** Returns the reason if the part is left out. */
  function addPart(kind: Kind, { id, isDeleted, trip, vehicle, alert }: Entity): Skip | null {
    if (isDeleted) return DELETED;
    if (id === null) throw missingField('id');
    if (kind === 'trip' && trip) {
      const reading = readTrip(trip(), time, timetables);
      if (!reading) return UNNAMED_TRIP;
      found.trips.push(reading);
    } else if (kind === 'vehicle' && vehicle) {
      const reading = readVehicle(vehicle(), id, time, timetables);
      const fault = positionFault(reading.vehicle, time);
      if (fault) return fault;
      found.vehicles.push(reading);
    } else if (kind === 'alert' && alert) {
      found.alerts.push(readAlert(alert(), id));
    } else return OTHER_ENTITY;
    return null;
  }

  function readPart(kind: Kind, entity: Entity, index: number): void {
    try {
      const skip = addPart(kind, entity);
      if (skip) found.rejects.push({ entity: kind, outcome: 'skipped', id: entity.id || placeOf(index), ...skip });
    } catch (error) {
      found.rejects.push(failure(kind, entity.id || placeOf(index), error));
    }
  }

  for (let index = 0; index < feed.entityCount; index++) {
    try {
      const entity = feed.entity(index);
      if (entity.trip) readPart('trip', entity, index);
      if (entity.vehicle) readPart('vehicle', entity, index);
      if (entity.alert) readPart('alert', entity, index);
      if (!entity.trip && !entity.vehicle && !entity.alert) readPart('unknown', entity, index);
    } catch (error) {
      found.rejects.push(failure('unknown', placeOf(index), error));
    }
  }
  return withoutRepeats(withoutTwins(found));
}

const placeOf = (index: number): string => `#${index + 1}`;

function withoutTwins(found: Readings): Readings {
  const twinKeys = new Set(found.trips.filter(({ twinKey }) => twinKey !== null).map(({ twinKey }) => twinKey));
  if (twinKeys.size === 0) return found;
  const trips: TripReading[] = [];
  for (const reading of found.trips) {
    const { added, key } = reading.trip;
    if (added && twinKeys.has(key)) found.rejects.push({ entity: 'trip', outcome: 'skipped', id: key, ...ADDED_TWIN });
    else trips.push(reading);
  }
  return { ...found, trips };
}

function withoutRepeats(found: Readings): Readings {
  keyVehicles(found.vehicles);
  const trips = keepNewest(
    found.trips,
    ({ trip }) => trip.key,
    ({ time }) => time,
  );
  const vehicles = keepNewest(
    found.vehicles,
    ({ vehicle }) => vehicle.key,
    ({ vehicle }) => vehicle.time,
  );
  const alerts = keepNewest(
    keyAlerts(found.alerts),
    ({ key }) => key,
    () => null,
  );
  const repeats = (entity: Kind, keys: string[]): Reject[] =>
    keys.map((id) => ({ entity, outcome: 'skipped', reason: `repeated-${entity}`, id, detail: 'It is listed again.' }));
  const rejects = found.rejects.concat(
    repeats('trip', trips.droppedKeys),
    repeats('vehicle', vehicles.droppedKeys),
    repeats('alert', alerts.droppedKeys),
  );
  return { trips: trips.kept, vehicles: vehicles.kept, alerts: alerts.kept, rejects };
}
