import { isDeepStrictEqual } from 'node:util';
import type { Entities, EntityType, Place, Trip, Vehicle } from '@linepulse/model';

export interface EntityRules<Value> {
  sameFingerprint(a: Value, b: Value): boolean;
  hasHeartbeat(value: Value): boolean;
  placeOf(value: Value): Place;
}

// The station counts too: a new timetable can move a stop to another, and the samples must follow.
const sameTrip = (a: Trip, b: Trip): boolean =>
  a.delay === b.delay &&
  a.stop === b.stop &&
  a.status === b.status &&
  a.line === b.line &&
  a.station === b.station &&
  a.predictedTime === b.predictedTime;

// Some subways send no coordinates: the stop is then all the position there is.
const samePosition = (a: Vehicle, b: Vehicle): boolean =>
  a.lat === b.lat && a.lon === b.lon && (a.lat !== null || (a.stop === b.stop && a.stopStatus === b.stopStatus));

export const RULES: { [Type in EntityType]: EntityRules<Entities[Type]> } = {
  trip: {
    sameFingerprint: sameTrip,
    hasHeartbeat: (trip) => trip.status === 'running',
    placeOf: ({ line }) => ({ line, lat: null, lon: null }),
  },
  vehicle: {
    sameFingerprint: (a, b) => a.time === b.time && (a.time !== null || samePosition(a, b)),
    hasHeartbeat: () => false,
    placeOf: ({ line, lat, lon }) => ({ line, lat, lon }),
  },
  alert: {
    sameFingerprint: isDeepStrictEqual,
    hasHeartbeat: () => false,
    placeOf: () => ({ line: null, lat: null, lon: null }),
  },
};
