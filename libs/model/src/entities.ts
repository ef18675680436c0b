// Instants are seconds since the epoch, delays are whole seconds with late positive, and what a feed
// did not send is null.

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
export interface TripInstance {
  /** From `tripKey`. */
  key: string;
  tripId: string | null;
  /** `YYYYMMDD`. */
  serviceDate: string | null;
  /** `HH:MM:SS`, where it is part of the name; a timetabled trip has none. */
  startTime: string | null;
  line: string | null;
  direction: number | null;
  /** The timetable whose stop times the trip is measured against; null when it is read from the feed alone. */
  timetableId: string | null;
  /** Set where the feed says that the trip is extra to the timetable. */
  added?: boolean | undefined;
}

/** For two with the same key, which settles their id and date. */
export const isSameInstance = (a: TripInstance, b: TripInstance): boolean =>
  a.line === b.line &&
  a.direction === b.direction &&
  a.startTime === b.startTime &&
  a.timetableId === b.timetableId &&
  a.added === b.added;

export interface Trip extends TripInstance {
  status: TripStatus;
  /** The next stop. */
  stop: string | null;
  station: string | null;
  delay: number | null;
  /** When the trip is expected at its next stop. Set only where there is no delay. */
  predictedTime: number | null;
}

/** What a trip update itself says about one stop. A delay carried forward makes no call. */
export interface Call {
  /** The timetable's stop and sequence where the trip matched, else the feed's. */
  stop: string | null;
  sequence: number | null;
  arrival: number | null;
  departure: number | null;
  skipped: boolean;
}

export interface TripUpdate extends Trip {
  vehicleId: string | null;
  /** In travel order: the stops already passed, and those due within `NEAR_TERM_SECONDS`. */
  calls: Call[];
}

/** A prediction further ahead than this never counts as a visit. */
export const NEAR_TERM_SECONDS = 120;

export type StopStatus = 'incoming' | 'stopped' | 'in-transit';

export interface Vehicle {
  /** The vehicle id; else its label and trip together; else the entity id. */
  key: string;
  label: string | null;
  lat: number | null;
  lon: number | null;
  /** Metres a second. */
  speed: number | null;
  bearing: number | null;
  /** The vehicle's own timestamp. */
  time: number | null;
  line: string | null;
  trip: TripInstance | null;
  stop: string | null;
  stopSequence: number | null;
  stopStatus: StopStatus | null;
  /** The vehicle's own delay, which only HFP sends. */
  delay: number | null;
  /** What the vehicle's signs say, where the feed sends it. */
  lineName: string | null;
  headsign: string | null;
  /** Whether the feed shows it to be past its trip's first stop and short of its end, which only HFP does. */
  isUnderWay?: boolean | undefined;
}

/** The fields of one selector apply together; separate selectors each apply alone. */
export interface AlertSelector {
  agency: string | null;
  line: string | null;
  routeType: number | null;
  direction: number | null;
  tripId: string | null;
  /** Where they are given, it is about that run of the trip or line alone. */
  serviceDate: string | null;
  startTime: string | null;
  stop: string | null;
}

export interface Alert {
  /** The entity id; a digest of the content where ids repeat. */
  key: string;
  header: string | null;
  description: string | null;
  url: string | null;
  cause: string | null;
  effect: string | null;
  severity: string | null;
  /** None means always. */
  activePeriods: { start: number | null; end: number | null }[];
  selectors: AlertSelector[];
}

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
function keyPart(part: string | number | null): string {
  const text = `${part ?? ''}`;
  return text.includes('%') || text.includes('~') ? text.replaceAll('%', '%25').replaceAll('~', '%7E') : text;
}

/** Joins the parts of a name into a key that can stand in a URL path once encoded. */
export const joinKey = (...parts: (string | number | null)[]): string => parts.map(keyPart).join('~');

/** A trip's id, else its line and direction, with its service date and start time. */
export function tripKey(trip: Omit<TripInstance, 'key' | 'timetableId'>): string {
  const { tripId, line, direction, serviceDate, startTime } = trip;
  if (tripId === null) return joinKey('', line, direction, serviceDate, startTime);
  const dated = `${keyPart(tripId)}~${keyPart(serviceDate)}`;
  return startTime === null ? dated : `${dated}~${keyPart(startTime)}`;
}
