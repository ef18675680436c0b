import { field, type ValueOf } from './fields.ts';
import { comparerOf } from './generated.ts';

// Instants are seconds since the epoch, delays are whole seconds with late positive, and what a feed
// did not send is null.

const [id, text] = [field.id.orNull(), field.text.orNull()];
const [number, instant] = [field.number.orNull(), field.instant.orNull()];
const delay = number.describe('Seconds; late is positive. Null is unknown, not on time.');

export const TRIP_STATUSES = [
  'running',
  'upcoming',
  'finished',
  'cancelled',
  'deleted',
  'unknown',
  'implausible',
] as const;
export type TripStatus = (typeof TRIP_STATUSES)[number];

/** One run of a trip on one day, as a trip update, a position or an HFP journey names it. */
export const TRIP_INSTANCE = {
  /** From `tripKey`. */
  key: field.id,
  tripId: id,
  /** `YYYYMMDD`. */
  serviceDate: text,
  /** `HH:MM:SS`, where it is part of the name; a timetabled trip has none. */
  startTime: text,
  line: text,
  direction: number,
  /** The timetable whose stop times the trip is measured against; null when it is read from the feed alone. */
  timetableId: text.internal(),
  /** Set where the feed says that the trip is extra to the timetable. */
  added: field.boolean.optional().internal(),
  /** Of a `DUPLICATED` trip, the id of the one that it copies. */
  copyOf: field.text.optional().internal(),
  /** Set on a `REPLACEMENT`, which stands in for the timetable's trip of its id, with stops and times of its own. */
  isReplacement: field.boolean.optional().internal(),
};
export type TripInstance = ValueOf<typeof TRIP_INSTANCE>;

let compareInstances: ((a: TripInstance, b: TripInstance) => boolean) | undefined;
export function isSameInstance(a: TripInstance, b: TripInstance): boolean {
  compareInstances ??= comparerOf(TRIP_INSTANCE);
  return compareInstances(a, b);
}

export const TRIP = {
  ...TRIP_INSTANCE,
  status: field.oneOf(TRIP_STATUSES),
  stop: id.describe('The next stop.'),
  station: id,
  delay,
  predictedTime: instant.describe('When it is due at its next stop, where there is no delay.'),
  /** Set where all this comes from its vehicle's position: the time of that fix. */
  fixTime: field.instant.optional().internal(),
  /** Of such a trip, the times that we expect of it, as `packForecast` writes them. */
  forecast: field.id.optional().internal(),
};
export type Trip = ValueOf<typeof TRIP>;

/** What a trip update itself says about one stop. A delay carried forward makes no call. */
export const CALL = {
  /** The timetable's stop and sequence where the trip matched, else the feed's. */
  stop: id,
  sequence: number,
  arrival: instant,
  departure: instant,
  skipped: field.boolean,
  /** The feed's `scheduled_time`s, on a trip that the timetable has no times for. */
  plannedArrival: field.instant.optional(),
  plannedDeparture: field.instant.optional(),
};
export type Call = ValueOf<typeof CALL>;

export const TRIP_UPDATE = {
  ...TRIP,
  vehicleId: id,
  /** The update's own timestamp. */
  updatedAt: field.instant.optional(),
  /** `vehicle`: it names one. `plan`: it names none, and all its times are the planned ones. */
  backing: field.oneOf(['vehicle', 'plan']).optional(),
  /** In travel order: the stops already passed, and those due within `NEAR_TERM_SECONDS`. */
  calls: field.list(field.object(CALL)),
  /** The arrivals that it predicts, from `SampleWriter`. A snapshot that will not be sampled may leave them out. */
  samples: field.id.optional(),
  /** Where no timetable numbers those calls: their names, from `nameOfSampledStop`. */
  sampledStops: field.id.optional(),
};
export type TripUpdate = ValueOf<typeof TRIP_UPDATE>;

/** A prediction further ahead than this never counts as a visit. */
export const NEAR_TERM_SECONDS = 120;

/** In the order of GTFS-Realtime's numbers. */
export const STOP_STATUSES = ['incoming', 'stopped', 'in-transit'] as const;
export type StopStatus = (typeof STOP_STATUSES)[number];

/** GTFS-Realtime's names, each at its number. */
export const OCCUPANCIES = [
  'EMPTY',
  'MANY_SEATS_AVAILABLE',
  'FEW_SEATS_AVAILABLE',
  'STANDING_ROOM_ONLY',
  'CRUSHED_STANDING_ROOM_ONLY',
  'FULL',
  'NOT_ACCEPTING_PASSENGERS',
  'NO_DATA_AVAILABLE',
  'NOT_BOARDABLE',
] as const;
export type Occupancy = (typeof OCCUPANCIES)[number];

export const VEHICLE = {
  /** The vehicle id; else its label and trip together; else the entity id. Users see it as `id`. */
  key: field.id.internal(),
  label: id,
  lat: number,
  lon: number,
  speed: number.describe('Metres a second.'),
  bearing: number,
  /** The vehicle's own timestamp. */
  time: instant,
  line: text,
  trip: field.object(TRIP_INSTANCE).orNull().internal(),
  stop: id,
  stopSequence: number.internal(),
  stopStatus: field.oneOf(STOP_STATUSES).orNull().internal(),
  /** The vehicle's own delay, which only HFP sends. */
  delay,
  /** What the vehicle's signs say, where the feed sends it. */
  lineName: text,
  headsign: text,
  /** Whether the feed shows it to be past its trip's first stop and short of its end, which only HFP does. */
  isUnderWay: field.boolean.optional().internal(),
  /** Set where it names only its route, and its trip was worked out from how it moves. */
  isInferred: field.boolean.optional().internal(),
  occupancy: field.oneOf(OCCUPANCIES).orNull().describe('How full it is, as GTFS-Realtime names it. Null is unknown.'),
  occupancyPercent: number.describe('Its load, where 100 is what it was built for. Null is unknown.'),
};
export type Vehicle = ValueOf<typeof VEHICLE>;

const ALERT_SELECTOR = {
  agency: text,
  line: text,
  routeType: number,
  direction: number,
  tripId: text,
  /** Where they are given, it is about that run of the trip or line alone. */
  serviceDate: text,
  startTime: text,
  stop: text,
};
export type AlertSelector = ValueOf<typeof ALERT_SELECTOR>;

export const ALERT = {
  /** The entity id; a digest of the content where ids repeat. Users see it as `id`. */
  key: field.id.internal(),
  header: text,
  description: text,
  url: text,
  cause: text,
  effect: text,
  severity: text,
  /** None means always. */
  activePeriods: field.list(field.object({ start: instant, end: instant })),
  selectors: field
    .list(field.object(ALERT_SELECTOR))
    .describe('The fields of one apply together; separate ones each apply alone.'),
  translations: field
    .list(field.object({ language: text, header: text, description: text, url: text }))
    .describe('Its texts in each language that the feed sent.'),
};
export type Alert = ValueOf<typeof ALERT>;

/** A period includes its start, and not its end. */
export const isActive = ({ activePeriods }: Alert, time: number): boolean =>
  activePeriods.length === 0 ||
  activePeriods.some(({ start, end }) => (start === null || start <= time) && (end === null || time < end));

export interface Entities {
  trip: Trip;
  vehicle: Vehicle;
  alert: Alert;
}
export type EntityType = keyof Entities;
export const ENTITY_TYPES = ['trip', 'vehicle', 'alert'] as const satisfies EntityType[];

// Escaped so that no two different names can give one key.
export function keyPart(part: string | number | null): string {
  const text = `${part ?? ''}`;
  return text.includes('%') || text.includes('~') ? text.replaceAll('%', '%25').replaceAll('~', '%7E') : text;
}

/** Joins the parts of a name into a key that can stand in a URL path once encoded. */
export const joinKey = (...parts: (string | number | null)[]): string => parts.map(keyPart).join('~');

/** The inverse of `joinKey`, where a part that was null is empty. */
export const partsOfKey = (key: string): string[] =>
  key.split('~').map((part) => part.replaceAll('%7E', '~').replaceAll('%25', '%'));

/** A trip's id, else its line and direction, with its service date and start time. */
export function tripKey(trip: Omit<TripInstance, 'key' | 'timetableId'>): string {
  const { tripId, line, direction, serviceDate, startTime } = trip;
  if (tripId === null) return joinKey('', line, direction, serviceDate, startTime);
  const dated = `${keyPart(tripId)}~${keyPart(serviceDate)}`;
  return startTime === null ? dated : `${dated}~${keyPart(startTime)}`;
}
