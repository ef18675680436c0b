import type { transit_realtime as Rt } from 'gtfs-realtime-bindings';

// What a feed says, before any rule is applied. Instants are in seconds, and what was not sent is null.

export const TripRelationship = {
  scheduled: 0,
  added: 1,
  unscheduled: 2,
  canceled: 3,
  duplicated: 6,
  deleted: 7,
  new: 8,
} as const;

export const StopRelationship = { scheduled: 0, skipped: 1, noData: 2 } as const;

export interface TripProperties {
  tripId: string | null;
  startDate: string | null;
  startTime: string | null;
}

export interface TripDescriptor extends TripProperties {
  routeId: string | null;
  directionId: number | null;
  relationship: number;
}

/** Flat, because a national feed has hundreds of thousands. */
export interface StopUpdate {
  readonly stopId: string | null;
  /** Whether this is its stop id. Asking is cheaper than reading the id. */
  isAt(stopId: string): boolean;
  sequence: number | null;
  relationship: number;
  arrivalTime: number | null;
  arrivalDelay: number | null;
  departureTime: number | null;
  departureDelay: number | null;
}

export interface TripMessage {
  trip: TripDescriptor;
  properties: TripProperties | null;
  vehicleId: string | null;
  timestamp: number | null;
  delay: number | null;
  /** Good until the feed's next trip is read. */
  stops: StopUpdate[];
}

/** Each part is decoded on demand, so that a broken one throws without taking the others with it. */
export interface Entity {
  id: string | null;
  isDeleted: boolean;
  trip: (() => TripMessage) | null;
  vehicle: (() => Rt.IVehiclePosition) | null;
  alert: (() => Rt.IAlert) | null;
}

/** A body whose framing and header are sound. */
export interface Envelope {
  format: 'protobuf' | 'json';
  headerTime: number | null;
  isDifferential: boolean;
  entityCount: number;
  entity(index: number): Entity;
}
