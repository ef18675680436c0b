import { InputError, messageOf } from '@linepulse/base';
import {
  type Alert,
  type FeedReview,
  type Finding,
  isFirstInMinute,
  type PackedSnapshot,
  positionFault,
  type Reject,
  type Snapshot,
} from '@linepulse/model';
import { RollCall, type Timetable } from '@linepulse/timetable';
import { keyAlerts, readAlert } from './alerts.ts';
import { type Entity, missingField } from './decode/messages.ts';
import type { Feed } from './feed.ts';
import { ContentTally, withoutConsequences } from './findings/content.ts';
import { rejectFindings } from './findings/rejects.ts';
import type { TripCounts } from './findings/trips.ts';
import { vehicleFindings } from './findings/vehicles.ts';
import { readTrip } from './trips/read-trip.ts';
import { keepNewest, repeatOf, TripList } from './trips/trip-list.ts';
import { keyVehicles, readVehicle, type VehicleReading } from './vehicles.ts';

/** Every trip, vehicle and alert of a body is in one of these lists. */
interface Readings {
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
function readEntities(
  feed: Feed,
  time: number,
  timetables: readonly Timetable[],
  isSampled: boolean,
  tally: ContentTally,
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
      const message = trip();
      const reading = readTrip(message, time, timetables, isSampled);
      if (!reading) return UNNAMED_TRIP;
      tally.addTrip(message, reading);
      found.trips.add(reading, index);
    } else if (kind === 'vehicle' && vehicle) {
      const reading = readVehicle(vehicle(), id, time, timetables);
      const fault = positionFault(reading.vehicle, time);
      if (fault) return fault;
      tally.addVehicle(reading);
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

export interface SnapshotReading<Form = Snapshot> extends FeedReview {
  snapshot: Form;
  counts: TripCounts;
}

/** Among the few trips of a night, one stray would look like a change of timetable. */
const MIN_TRIPS_FOR_SHARE = 10;

const NO_HEADER_TIME: Finding = {
  code: 'no-header-time',
  message: 'The header has no timestamp, so old data cannot be told from new. Set it when each snapshot is made.',
  count: 1,
  example: null,
};

/**
 * @param time the snapshot time, from `judgeSnapshot`
 * @param timetables the one in use first, then any previous or coming one
 * @param previousTime that of the feed's last snapshot, if it is known. It spares packing what will not be sampled
 */
export function packSnapshot(
  feed: Feed,
  time: number,
  timetables: readonly Timetable[],
  previousTime?: number,
): SnapshotReading<PackedSnapshot> {
  const rollCall = timetables[0] && new RollCall(timetables[0], time);
  const tally = new ContentTally(timetables[0]);
  const readings = readEntities(feed, time, timetables, isFirstInMinute(time, previousTime), tally, (tripId) =>
    rollCall?.answer(tripId),
  );
  const content = tally.content(readings.rejects);
  const snapshot = {
    time,
    trips: readings.trips.trips,
    tripsDigest: content.trip.digest,
    vehicles: readings.vehicles.map(({ vehicle }) => vehicle),
    alerts: readings.alerts,
    rejects: readings.rejects,
  };
  for (const { trip } of snapshot.vehicles) rollCall?.answer(trip?.tripId ?? null);
  // A feed of alerts alone is not expected to name any trip.
  const plannedShare = rollCall?.isAnswered ? rollCall.share : null;
  const findings = withoutConsequences([
    ...tally.findings(time, plannedShare),
    ...(feed.headerTime === null ? [NO_HEADER_TIME] : []),
    ...readings.trips.tally.findings(time, timetables),
    ...vehicleFindings(readings.vehicles, timetables),
    ...rejectFindings(readings.rejects),
  ]);
  const { counts } = readings.trips.tally;
  const matchedShare = counts.matchable < MIN_TRIPS_FOR_SHARE ? null : counts.matched / counts.matchable;
  return { snapshot, findings, counts, matchedShare, plannedShare, content };
}

/** The same with the trips in a list, for a caller that goes through them more than once. */
export function readSnapshot(feed: Feed, time: number, timetables: readonly Timetable[]): SnapshotReading {
  const { snapshot, ...review } = packSnapshot(feed, time, timetables);
  return { ...review, snapshot: { ...snapshot, trips: [...snapshot.trips] } };
}

/** What a source makes of a body that it has accepted with the snapshot time `time`. */
export function readAccepted(feed: Feed, time: number, timetables: readonly Timetable[]) {
  const { snapshot, counts: _counts, ...review } = packSnapshot(feed, time, timetables);
  return { message: { type: 'snapshot', snapshot } as const, time, review };
}
