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

const skip = (entity: Kind, id: string, reason: string, detail: string): Reject => ({
  entity,
  outcome: 'skipped',
  reason,
  id,
  detail,
});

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

class EntityReader {
  readonly found: Readings = { trips: [], vehicles: [], alerts: [], rejects: [] };

  constructor(
    private readonly time: number,
    private readonly timetables: readonly Timetable[],
  ) {}

  read(entity: Entity, name: string): void {
    if (entity.trip) this.readPart('trip', entity, name);
    if (entity.vehicle) this.readPart('vehicle', entity, name);
    if (entity.alert) this.readPart('alert', entity, name);
    if (!entity.trip && !entity.vehicle && !entity.alert) this.readPart('unknown', entity, name);
  }

  private readPart(kind: Kind, entity: Entity, name: string): void {
    try {
      const reason = entity.isDeleted ? DELETED : this.add(kind, entity);
      if (reason) this.found.rejects.push(skip(kind, name, ...reason));
    } catch (error) {
      this.found.rejects.push(failure(kind, name, error));
    }
  }

  /** Returns the reason if the part is left out. */
  private add(kind: Kind, { id, trip, vehicle, alert }: Entity): Reason | null {
    if (id === null) throw missingField('id');
    if (kind === 'trip' && trip) {
      const reading = readTrip(trip(), this.time, this.timetables);
      if (reading) this.found.trips.push(reading);
      return reading ? null : UNNAMED_TRIP;
    }
    if (kind === 'vehicle' && vehicle) {
      const reading = readVehicle(vehicle(), id, this.time, this.timetables);
      const fault = positionFault(reading.vehicle, this.time);
      if (!fault) this.found.vehicles.push(reading);
      return fault;
    }
    if (kind === 'alert' && alert) {
      this.found.alerts.push(readAlert(alert(), id));
      return null;
    }
    return OTHER_ENTITY;
  }
}

type Reason = [reason: string, detail: string];
const DELETED: Reason = ['deleted-entity', 'It is marked is_deleted.'];
const UNNAMED_TRIP: Reason = ['unnamed-trip', 'It has neither a trip id nor a route and start time.'];
const OTHER_ENTITY: Reason = ['other-entity', 'It holds no trip update, position or alert.'];

function withoutRepeats({ trips, vehicles, alerts, rejects }: Readings): Readings {
  function unique<Item>(
    kind: Kind,
    items: Item[],
    keyOf: (item: Item) => string,
    timeOf: (item: Item) => number | null,
  ) {
    const { kept, dropped } = keepNewest(items, keyOf, timeOf);
    for (const item of dropped)
      rejects.push(skip(kind, keyOf(item), `repeated-${kind}`, 'It is listed more than once.'));
    return kept;
  }
  keyVehicles(vehicles);
  return {
    trips: unique(
      'trip',
      trips,
      ({ trip }) => trip.key,
      ({ time }) => time,
    ),
    vehicles: unique(
      'vehicle',
      vehicles,
      ({ vehicle }) => vehicle.key,
      ({ vehicle }) => vehicle.time,
    ),
    alerts: unique(
      'alert',
      keyAlerts(alerts),
      ({ key }) => key,
      () => null,
    ),
    rejects,
  };
}

/** One entity at a time, so that a broken one costs only itself. */
export function readEntities(feed: Feed, time: number, timetables: readonly Timetable[]): Readings {
  const reader = new EntityReader(time, timetables);
  for (let index = 0; index < feed.entityCount; index++) {
    try {
      const entity = feed.entity(index);
      reader.read(entity, entity.id || `#${index + 1}`);
    } catch (error) {
      reader.found.rejects.push(failure('unknown', `#${index + 1}`, error));
    }
  }
  return withoutRepeats(reader.found);
}
