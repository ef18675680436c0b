import { InputError } from '@linepulse/base';
import { HOUR, MINUTE } from '@linepulse/model';
import { IANAZone } from 'luxon';
import { type MessShares, REALISTIC_MESS } from './mess.ts';

/** How the realtime feeds speak. None of these changes what really happens. */
export interface FeedOptions {
  /** What a stop update carries. */
  predictions: 'times' | 'delays' | 'both';
  /** The most by which a trip's predictions lean early or late, as a share of the time ahead. */
  predictionBias: number;
  /** Whether a trip update still lists the stops behind it, with their true times. */
  keepPassedStops: boolean;
  /** Lists only the stops from so many seconds ago to so many ahead, and an ended trip while it has any. */
  listedSeconds: [behind: number, ahead: number] | null;
  /** How long before its planned start a trip is listed. */
  lookAheadSeconds: number;
  /** The trips that start last are left out of a snapshot that would be larger. */
  maxTrips: number;
  /** How often a vehicle reports its position. */
  fixSeconds: number;
  /** The standard deviation of a position's error, along each axis. */
  gpsNoiseMetres: number;
  /** The share of minutes in which a vehicle sends no position. */
  dropoutShare: number;
  /** Whether a position carries its stop, stop sequence and stop status. */
  sendStopStatus: boolean;
  sendSpeed: boolean;
  sendOccupancy: boolean;
}

/** A line, or a stretch of it, that is slower than usual. Every condition given must hold. */
export interface Slowdown {
  /** The line's short name, such as `20`. */
  line: string;
  /** How much longer driving takes on an average day: 0.2 is a fifth. */
  share: number;
  /** The first service date, as `YYYYMMDD`. */
  fromDate?: string;
  /** Hours of the day, by the timetable. */
  hours?: [from: number, until: number];
  direction?: number;
  /** The stops at the ends of the stretch, counted from 0 along the trip. */
  stops?: [from: number, to: number];
}

export interface CityOptions extends FeedOptions {
  seed: number;
  timeZone: string;
  lines: number;
  /** About how many run by day. Every line has from 2 to 60. */
  vehicles: number;
  /** Whether half the vehicles rest at night. */
  quietNights: boolean;
  /** Makes every line a bus line with exactly this many stops. */
  stopsPerTrip: number | null;
  /** Switches on every kind of mess, at a realistic share. */
  messy: boolean;
  /** The share of lines, vehicles or trips with a kind of mess, whatever `messy` says. 0 switches it off. */
  mess: MessShares;
  slowdowns: Slowdown[];
}

const DEFAULT_VEHICLES_PER_LINE = 8;
const DEFAULTS: Omit<CityOptions, 'vehicles'> = {
  seed: 1,
  timeZone: 'Europe/Amsterdam',
  lines: 25,
  quietNights: true,
  stopsPerTrip: null,
  messy: false,
  mess: {},
  slowdowns: [],
  fixSeconds: 5,
  predictions: 'both',
  predictionBias: 0.06,
  keepPassedStops: true,
  listedSeconds: null,
  lookAheadSeconds: 15 * MINUTE,
  maxTrips: Number.POSITIVE_INFINITY,
  gpsNoiseMetres: 3,
  dropoutShare: 0,
  sendStopStatus: true,
  sendSpeed: true,
  sendOccupancy: true,
};

function checkCount(name: string, count: number, least: number, most: number): void {
  if (Number.isInteger(count) && count >= least && count <= most) return;
  throw new InputError('bad-city-size', `${name} is ${count}.`, `Give a whole number from ${least} to ${most}.`);
}

export function withDefaults(given: Partial<CityOptions>): CityOptions {
  const options = { ...DEFAULTS, vehicles: DEFAULT_VEHICLES_PER_LINE * (given.lines ?? DEFAULTS.lines), ...given };
  checkCount('lines', options.lines, 1, 2_000);
  checkCount('vehicles', options.vehicles, 1, 20_000);
  checkCount('fixSeconds', options.fixSeconds, 1, 600);
  if (options.stopsPerTrip !== null) checkCount('stopsPerTrip', options.stopsPerTrip, 2, 60);
  if (!IANAZone.isValidZone(options.timeZone)) {
    throw new InputError(
      'bad-time-zone',
      `${options.timeZone} is not a time zone.`,
      'Give a name such as Europe/Paris.',
    );
  }
  return { ...options, mess: { ...(options.messy && REALISTIC_MESS), ...options.mess } };
}

// The proportions of a national feed, in which most of the trips listed have not started yet.
const VEHICLES_PER_TRIP = 4_900 / 17_000;
const NATIONAL_VEHICLES_PER_LINE = 16;

/** Options for a city whose every snapshot, at any hour, lists this many trips of 20 stops. */
export function sizedForTrips(trips: number): Partial<CityOptions> {
  const vehicles = Math.ceil(trips * VEHICLES_PER_TRIP);
  const lines = Math.ceil(vehicles / NATIONAL_VEHICLES_PER_LINE);
  return { lines, vehicles, stopsPerTrip: 20, quietNights: false, lookAheadSeconds: 3 * HOUR, maxTrips: trips };
}
