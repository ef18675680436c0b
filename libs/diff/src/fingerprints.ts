import { isDeepStrictEqual } from 'node:util';
import {
  copierOf,
  type Entities,
  type EntityType,
  isFromPosition,
  type Place,
  reviserOf,
  TRIP,
  TRIP_INSTANCE,
  type Trip,
  VEHICLE,
  type Vehicle,
} from '@linepulse/model';

export interface EntityRules<Value> {
  sameFingerprint(a: Value, b: Value): boolean;
  hasHeartbeat(value: Value): boolean;
  placeOf(value: Value): Place;
  /** One to hold, which may be revised. */
  copy(value: Value): Value;
  /**
   * Makes a held value equal to a later one where only its progress differs, and says whether it did. Replacing it
   * would leave the garbage collector thousands of old objects after every snapshot.
   */
  revise(held: Value, later: Value): boolean;
}

// The station counts too: a new timetable can move a stop to another, and the samples must follow.
const sameTrip = (a: Trip, b: Trip): boolean =>
  a.delay === b.delay &&
  a.stop === b.stop &&
  a.status === b.status &&
  a.line === b.line &&
  a.station === b.station &&
  a.predictedTime === b.predictedTime &&
  isFromPosition(a) === isFromPosition(b);

// Some subways send no coordinates: the stop is then all the position there is.
const samePosition = (a: Vehicle, b: Vehicle): boolean =>
  a.lat === b.lat && a.lon === b.lon && (a.lat !== null || (a.stop === b.stop && a.stopStatus === b.stopStatus));

const { trip, line, label, lineName, headsign } = VEHICLE;

export const RULES: { [Type in EntityType]: EntityRules<Entities[Type]> } = {
  trip: {
    sameFingerprint: sameTrip,
    hasHeartbeat: ({ status }) => status === 'running',
    placeOf: ({ line }) => ({ line, lat: null, lon: null }),
    copy: copierOf(TRIP),
    revise: reviserOf(TRIP, TRIP_INSTANCE),
  },
  vehicle: {
    sameFingerprint: (a, b) => a.time === b.time && (a.time !== null || samePosition(a, b)),
    hasHeartbeat: () => false,
    placeOf: ({ line, lat, lon }) => ({ line, lat, lon }),
    copy: copierOf(VEHICLE),
    revise: reviserOf(VEHICLE, { trip, line, label, lineName, headsign }),
  },
  alert: {
    sameFingerprint: isDeepStrictEqual,
    hasHeartbeat: () => false,
    placeOf: () => ({ line: null, lat: null, lon: null }),
    copy: (alert) => alert,
    revise: () => false,
  },
};
