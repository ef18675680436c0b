import { type ChangeOf, isLive, joinKey, type Publication, partitionOfChange, shardRecordKey } from '@linepulse/model';
import { positionOf } from '../packing.ts';
import { findTrip, noteTrips } from './known-trips.ts';
import { Lenders, noteBeat, settleBorrowed } from './lending.ts';
import { closeGlimpses, releaseSilent } from './silence.ts';
import { countLegs, type Followed, type FollowingState, newFollowed, newTrip } from './state.ts';
import { advance, firstAdvance, latestTimeOf, startFollowing } from './vehicle.ts';

/** Stands in for the trip key of a vehicle that is on no trip. No trip has such a key. */
export const triplessKey = (vehicle: string): string => joinKey(null, null, vehicle);

/**
 * Follows the vehicles of one publication, by their own time.
 *
 * @param feedOrder the network's feeds, as the config lists them
 * @param followed what earlier publications gave, to be added to
 */
export function follow(
  state: FollowingState,
  feed: string,
  publication: Publication,
  feedOrder: string[],
  followed = newFollowed(),
): Followed {
  if (publication.type !== 'update') closeGlimpses(state, feed, publication, followed);
  releaseSilent(state, feed, publication, followed);
  const hasOthers = feedOrder.length > 1;
  noteTrips(state.journeyTrips, feed, publication, hasOthers);
  if (hasOthers && publication.type === 'snapshot') noteBeat(state, feed, publication);
  if (hasOthers && publication.type !== 'update') settleBorrowed(state, feed, publication, feedOrder, followed);
  let lenders: Lenders | undefined;
  const lendersAt = (fixTime: number) => {
    const time = publication.type === 'update' ? fixTime : publication.time;
    if (lenders?.time !== time) lenders = new Lenders(state, feed, time, feedOrder);
    return lenders;
  };
  const source = { feed, feedOrder, time: publication.time, lendersAt };
  for (const change of publication.changes) {
    if (change.entity !== 'vehicle' || !isLive(change.kind)) continue;
    followVehicle(state, change, source, followed);
  }
  return followed;
}

interface Source {
  feed: string;
  feedOrder: string[];
  time: number;
  lendersAt(fixTime: number): Lenders;
}

function followVehicle(
  state: FollowingState,
  change: ChangeOf<'vehicle'>,
  { feed, feedOrder, time: snapshotTime, lendersAt }: Source,
  followed: Followed,
): void {
  const { key: vehicle, lat, lon, line, trip: named, isUnderWay = false } = change.value;
  if (lat === null || lon === null) return;
  const time = Math.floor(change.value.time ?? snapshotTime);
  const partition = partitionOfChange(change);
  const key = named?.key ?? triplessKey(vehicle);
  const recordKey = shardRecordKey(partition, '', key);
  const trip = state.journeys.get(recordKey) ?? newTrip(key);
  const known = trip.vehicles.find((held) => held.vehicle === vehicle && held.feed === feed);
  if (known && time <= latestTimeOf(known)) return;

  const lenders = change.value.delay === null && feedOrder.length > 1 ? lendersAt(time) : null;
  const listed =
    named &&
    (lenders ? lenders.tripOf(partition, named) : findTrip(state.journeyTrips, trip, { partition, named, feedOrder }));
  // The trip's own names, so that the change's can be dropped.
  const tripKey = listed?.key ?? (named && trip.key);
  const position = positionOf({ time, feed, vehicle: known?.vehicle ?? vehicle, line, tripKey }, change.value);
  position.delay ??= listed?.delay ?? null;
  if (named) lenders?.awaitAll(partition, position, named);
  const held = known ?? startFollowing(feed, vehicle, position, isUnderWay);
  const made = known ? advance(known, position) : firstAdvance(held);
  held.heardAt = snapshotTime;
  if (listed && listed.key !== trip.key) trip.alias = listed.key;
  if (known) state.journeys.touch(recordKey);
  else {
    trip.vehicles = trip.vehicles.concat(held);
    state.journeys.set(recordKey, trip);
  }

  followed.positions.push(position);
  followed.trails.add(trip, held, made);
  if (listed?.status === 'upcoming' || listed?.status === 'finished') {
    // The time at the terminus must not become a halt when the trip begins.
    held.anchor.time = held.last.time;
    return;
  }
  countLegs(trip, held, made.legs, partition, followed);
}
