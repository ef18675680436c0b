import { isDeepStrictEqual } from 'node:util';
import { type Entities, type EntityType, isSameInstance, type Place, type Trip, type Vehicle } from '@linepulse/model';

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
  a.predictedTime === b.predictedTime;

// Some subways send no coordinates: the stop is then all the position there is.
const samePosition = (a: Vehicle, b: Vehicle): boolean =>
  a.lat === b.lat && a.lon === b.lon && (a.lat !== null || (a.stop === b.stop && a.stopStatus === b.stopStatus));

/** Without the calls of an update. */
const copyTrip = (trip: Trip): Trip => ({
  key: trip.key,
  tripId: trip.tripId,
  serviceDate: trip.serviceDate,
  startTime: trip.startTime,
  line: trip.line,
  direction: trip.direction,
  timetableId: trip.timetableId,
  added: trip.added,
  status: trip.status,
  stop: trip.stop,
  station: trip.station,
  delay: trip.delay,
  predictedTime: trip.predictedTime,
});

function reviseTrip(held: Trip, later: Trip): boolean {
  if (!isSameInstance(held, later)) return false;
  held.status = later.status;
  held.delay = later.delay;
  held.predictedTime = later.predictedTime;
  if (held.stop !== later.stop) held.stop = later.stop;
  if (held.station !== later.station) held.station = later.station;
  return true;
}

function reviseVehicle(held: Vehicle, later: Vehicle): boolean {
  const isSameTrip =
    held.trip && later.trip
      ? held.trip.key === later.trip.key && isSameInstance(held.trip, later.trip)
      : held.trip === later.trip;
  if (!isSameTrip || held.line !== later.line || held.label !== later.label) return false;
  if (held.lineName !== later.lineName || held.headsign !== later.headsign) return false;
  held.lat = later.lat;
  held.lon = later.lon;
  held.speed = later.speed;
  held.bearing = later.bearing;
  held.time = later.time;
  held.stopSequence = later.stopSequence;
  held.stopStatus = later.stopStatus;
  held.delay = later.delay;
  held.isUnderWay = later.isUnderWay;
  if (held.stop !== later.stop) held.stop = later.stop;
  return true;
}

export const RULES: { [Type in EntityType]: EntityRules<Entities[Type]> } = {
  trip: {
    sameFingerprint: sameTrip,
    hasHeartbeat: (trip) => trip.status === 'running',
    placeOf: ({ line }) => ({ line, lat: null, lon: null }),
    copy: copyTrip,
    revise: reviseTrip,
  },
  vehicle: {
    sameFingerprint: (a, b) => a.time === b.time && (a.time !== null || samePosition(a, b)),
    hasHeartbeat: () => false,
    placeOf: ({ line, lat, lon }) => ({ line, lat, lon }),
    copy: (vehicle) => ({ ...vehicle }),
    revise: reviseVehicle,
  },
  alert: {
    sameFingerprint: isDeepStrictEqual,
    hasHeartbeat: () => false,
    placeOf: () => ({ line: null, lat: null, lon: null }),
    copy: (alert) => alert,
    revise: () => false,
  },
};
