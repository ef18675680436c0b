import { AS_IS, fields, listOf, mapOf, orNull, Records, SharedRecords, unstored } from '@linepulse/base';
import { along, type LatLon } from '@linepulse/geo';
import { MINUTE } from '@linepulse/model';
import type { Position } from '../fix.ts';
import { TrailUpdates } from '../trails/updates.ts';
import type { Mark, Motion, Point } from './jumps.ts';
import { feedsOfLine, NOT_LOOKED_FOR, type TripMemo, type TripName, type TripsOfLine } from './known-trips.ts';
import type { Leg } from './legs.ts';
import { type FollowedVehicle, latestTimeOf } from './vehicle.ts';

// Positions older than ten minutes never reach a shard, so after this long no repeat can come.
export const FORGET_AFTER_SECONDS = 11 * MINUTE;

export interface FollowedTrip extends TripMemo {
  key: string;
  /** Its key in the trip updates, where they name the trip by other fields than the positions do. */
  alias: string | null;
  vehicles: FollowedVehicle[];
  /** No time before this is measured again, however many vehicles run the trip. */
  measuredUntil: number;
}

export const newTrip = (key: string): FollowedTrip => ({
  key,
  alias: null,
  vehicles: [],
  measuredUntil: 0,
  tripsRevision: NOT_LOOKED_FOR,
  tripStatus: null,
  tripDelay: null,
});

const PLACE_FIELDS = { lat: AS_IS, lon: AS_IS };
const FIX_FIELDS = { ...PLACE_FIELDS, time: AS_IS, speed: AS_IS, bearing: AS_IS, delay: AS_IS };
const MARK = fields<Mark>({ ...PLACE_FIELDS, time: AS_IS });

const FOLLOWED_VEHICLE = fields<FollowedVehicle>({
  feed: AS_IS,
  vehicle: AS_IS,
  count: AS_IS,
  heardAt: AS_IS,
  last: fields<Point>({ ...FIX_FIELDS, gap: AS_IS }),
  speed: AS_IS,
  doubted: orNull(fields<Motion>(FIX_FIELDS)),
  origin: orNull(fields<LatLon>(PLACE_FIELDS)),
  anchor: MARK,
  glimpsedAt: AS_IS,
  kept: MARK,
  metres: AS_IS,
});

const TRIP = fields<FollowedTrip>({
  key: AS_IS,
  alias: AS_IS,
  vehicles: listOf(FOLLOWED_VEHICLE),
  measuredUntil: AS_IS,
  tripsRevision: unstored(NOT_LOOKED_FOR),
  tripStatus: unstored(null),
  tripDelay: unstored(null),
});

export type Beat = [time: number, freshUntil: number];

/** The positions of one line and snapshot that some feed has yet to catch up with. */
export interface Borrowed {
  feed: string;
  time: number;
  partition: string;
  positions: [Position, TripName][];
}

/** The tables are stored under these names. */
export const newFollowingState = () => ({
  journeys: new SharedRecords<FollowedTrip>(({ vehicles }) => vehicles.map(({ feed }) => feed), TRIP),
  journeyTrips: new SharedRecords<TripsOfLine>(feedsOfLine, mapOf()),
  /** For each feed, its snapshots of the last minutes. */
  feedBeats: new Records<Beat[]>(),
  borrowed: new Records<Borrowed>(),
  /** For each feed, the minute in which silent vehicles were last looked for. */
  journeySweeps: new Records<number>(),
});
export type FollowingState = ReturnType<typeof newFollowingState>;

export interface Followed {
  positions: Position[];
  /** Given before, with another delay or trip. */
  corrected: Position[];
  trails: TrailUpdates;
  /** `time` is when a leg counts: at its end, or when it was heard if the feed lags. */
  legs: { partition: string; leg: Leg; time: number }[];
}

export const newFollowed = (): Followed => ({ positions: [], corrected: [], trails: new TrailUpdates(), legs: [] });

/** Passes on the parts of a vehicle's legs that no other vehicle of the trip has covered. */
export function countLegs(
  trip: FollowedTrip,
  held: FollowedVehicle,
  legs: Leg[],
  partition: string,
  followed: Followed,
): void {
  if (legs.length === 0) return;
  const isLagging = held.heardAt - latestTimeOf(held) > FORGET_AFTER_SECONDS;
  for (const leg of legs) {
    if (leg.end <= trip.measuredUntil) continue;
    const time = isLagging ? held.heardAt : leg.end;
    followed.legs.push({ partition, leg: legSince(leg, trip.measuredUntil), time });
    trip.measuredUntil = leg.end;
  }
}

const legSince = (leg: Leg, time: number): Leg =>
  time <= leg.start
    ? leg
    : { ...leg, start: time, from: along(leg.from, leg.to, (time - leg.start) / (leg.end - leg.start)) };
