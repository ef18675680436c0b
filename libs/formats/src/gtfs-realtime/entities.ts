import { InputError, messageOf } from '@linepulse/base';
import { type Alert, positionFault, type Reject } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { keyAlerts, readAlert } from './alerts.ts';
import type { Entity } from './decode/messages.ts';
import { missingField } from './decode/values.ts';
import type { Feed } from './feed.ts';
import { keepNewest, repeatOf } from './repeats.ts';
import { readTrip } from './trips/read-trip.ts';
import { TripList } from './trips/trip-list.ts';
import { keyVehicles, readVehicle, type VehicleReading } from './vehicles.ts';

/** Every trip, vehicle and alert of a body is in one of these lists. */
export interface Readings {
  trips: TripList;
  vehicles: VehicleReading[];
  alerts: Alert[];
  rejects: Reject[];
}

type Kind = Reject['entity'];
type Skip = Pick<Reject, 'reason' | 'detail'>;

const DELETED: Skip = { reason: 'deleted-entity', detail: 'It is marked is_deleted.' };
const UNNAMED_TRIP: Skip = { reason: 'unnamed-trip', detail: 'It has neither a trip id nor a route and start time.' };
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

/**
 * One entity at a time, so that a broken one costs only itself.
 *
 * @param onTrip is given the id of each trip that is kept
 */
export function readEntities(
  feed: Feed,
  time: number,
  timetables: readonly Timetable[],
  onTrip: (tripId: string | null) => void,
): Readings {
  const tripOf = ({ trip }: Pick<Entity, 'trip'>) => trip && readTrip(trip(), time, timetables);
  const found: Readings = {
    trips: new TripList((index) => tripOf(feed.entity(index)), onTrip),
    vehicles: [],
    alerts: [],
    rejects: [],
  };

  /** Returns the reason if the part is left out. */
  function addPart(kind: Kind, { id, isDeleted, trip, vehicle, alert }: Entity, index: number): Skip | null {
    if (isDeleted) return DELETED;
    if (id === null) throw missingField('id');
    if (kind === 'trip' && trip) {
      const reading = tripOf({ trip });
      if (!reading) return UNNAMED_TRIP;
      found.trips.add(reading, index);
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
      const skip = addPart(kind, entity, index);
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
  return withoutRepeats(found);
}

const placeOf = (index: number): string => `#${index + 1}`;

function withoutRepeats(found: Readings): Readings {
  keyVehicles(found.vehicles);
  const trips = found.trips.close();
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
  const rejects = found.rejects.concat(
    trips.rejects,
    vehicles.droppedKeys.map((key) => repeatOf('vehicle', key)),
    alerts.droppedKeys.map((key) => repeatOf('alert', key)),
  );
  return { trips, vehicles: vehicles.kept, alerts: alerts.kept, rejects };
}
