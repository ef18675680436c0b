import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';

const { Alert, FeedMessage, TripDescriptor, TripUpdate, VehiclePosition } = bindings.transit_realtime;

interface EventSpec {
  time?: number;
  delay?: number;
  uncertainty?: number;
  scheduledTime?: number;
}

/** An event's fields go to both the arrival and the departure, unless one of those is given. */
export interface StopSpec extends EventSpec {
  stop?: string;
  sequence?: number;
  arrival?: EventSpec;
  departure?: EventSpec;
  assignedStop?: string;
  relationship?: keyof typeof TripUpdate.StopTimeUpdate.ScheduleRelationship;
}

interface TripNameSpec {
  tripId?: string;
  line?: string;
  direction?: number;
  startDate?: string;
  startTime?: string;
  modifiedTrip?: Rt.TripDescriptor.IModifiedTripSelector;
  relationship?: keyof typeof TripDescriptor.ScheduleRelationship | number;
}

export interface TripSpec extends TripNameSpec {
  entityId?: string;
  vehicleId?: string;
  timestamp?: number;
  /** The trip-level delay. */
  delay?: number;
  stops?: StopSpec[];
  properties?: Rt.TripUpdate.ITripProperties;
}

export interface VehicleSpec extends TripNameSpec {
  entityId?: string;
  id?: string;
  label?: string;
  lat?: number;
  lon?: number;
  speed?: number;
  bearing?: number;
  time?: number;
  stop?: string;
  sequence?: number;
  status?: keyof typeof VehiclePosition.VehicleStopStatus;
}

export interface AlertSpec {
  entityId?: string;
  header?: string;
  description?: string;
  url?: string;
  cause?: keyof typeof Alert.Cause;
  effect?: keyof typeof Alert.Effect;
  periods?: { start?: number; end?: number }[];
  selectors?: Rt.IEntitySelector[];
}

export interface FeedSpec {
  /** The header timestamp. */
  time?: number;
  trips?: TripSpec[];
  vehicles?: VehicleSpec[];
  alerts?: AlertSpec[];
  /** For what the short forms cannot say. */
  entities?: Rt.IFeedEntity[];
}

function descriptor({ tripId, line, direction, startDate, startTime, relationship, modifiedTrip }: TripNameSpec) {
  return {
    tripId,
    routeId: line,
    directionId: direction,
    startDate,
    startTime,
    scheduleRelationship: relationship,
    modifiedTrip,
  };
}

function stopTimeUpdate({ stop, sequence, arrival, departure, relationship, assignedStop, ...event }: StopSpec) {
  const both = (event.time ?? event.delay) === undefined ? undefined : event;
  const stopTimeProperties = assignedStop === undefined ? undefined : { assignedStopId: assignedStop };
  const events = arrival || departure ? { arrival, departure } : { arrival: both, departure: both };
  return { stopId: stop, stopSequence: sequence, scheduleRelationship: relationship, stopTimeProperties, ...events };
}

function tripEntity(trip: TripSpec, index: number) {
  const tripUpdate = {
    trip: descriptor(trip),
    vehicle: trip.vehicleId === undefined ? undefined : { id: trip.vehicleId },
    timestamp: trip.timestamp,
    delay: trip.delay,
    stopTimeUpdate: trip.stops?.map(stopTimeUpdate),
    tripProperties: trip.properties,
  };
  return { id: trip.entityId ?? `trip-${index}`, tripUpdate };
}

function vehicleEntity(spec: VehicleSpec, index: number) {
  const { id, label, lat, lon, speed, bearing } = spec;
  const vehicle = {
    trip: (spec.tripId ?? spec.line) === undefined ? undefined : descriptor(spec),
    vehicle: { id, label },
    position: lat === undefined ? undefined : { latitude: lat, longitude: lon, speed, bearing },
    timestamp: spec.time,
    stopId: spec.stop,
    currentStopSequence: spec.sequence,
    currentStatus: spec.status,
  };
  return { id: spec.entityId ?? `vehicle-${index}`, vehicle };
}

function alertEntity(spec: AlertSpec, index: number) {
  const translated = (text?: string) => (text === undefined ? undefined : { translation: [{ text }] });
  const alert = {
    headerText: translated(spec.header),
    descriptionText: translated(spec.description),
    url: translated(spec.url),
    cause: spec.cause,
    effect: spec.effect,
    activePeriod: spec.periods,
    informedEntity: spec.selectors,
  };
  return { id: spec.entityId ?? `alert-${index}`, alert };
}

/**
 * A GTFS-Realtime body in protobuf. What is left out of the spec is left out of the feed.
 *
 * @example feedBody({ time, trips: [{ tripId: 't1', line: 'r7', stops: [{ stop: 'B', time: time + 60, delay: 95 }] }] })
 */
export function feedBody({ time, trips = [], vehicles = [], alerts = [], entities = [] }: FeedSpec): Buffer {
  const message = FeedMessage.fromObject({
    header: { gtfsRealtimeVersion: '2.0', timestamp: time },
    entity: [...trips.map(tripEntity), ...vehicles.map(vehicleEntity), ...alerts.map(alertEntity), ...entities],
  });
  return Buffer.from(FeedMessage.encode(message).finish());
}
