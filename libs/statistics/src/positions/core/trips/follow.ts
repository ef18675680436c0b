import { type ChangeOf, isLive, joinKey, type Publication, partitionOfChange, shardRecordKey } from '@linepulse/model';
import { findTrip, noteTrips } from './known-trips.ts';
import { closeGlimpses, releaseSilent } from './silence.ts';
import { countLegs, type Followed, type JourneysState, newFollowed, newJourney } from './state.ts';
import { extendTrack, firstProgress, latestTimeOf, startTrack } from './track.ts';

/** Names the journey of a vehicle that is on no trip. No trip has such a key. */
export const triplessJourney = (vehicle: string): string => joinKey(null, null, vehicle);

/**
 * Follows the vehicles of one publication, by their own time.
 *
 * @param feedOrder the network's feeds, as the config lists them
 * @param followed what earlier publications gave, to be added to
 */
export function follow(
  state: JourneysState,
  feed: string,
  publication: Publication,
  feedOrder: string[],
  followed = newFollowed(),
): Followed {
  if (publication.type !== 'update') closeGlimpses(state, feed, publication, followed);
  releaseSilent(state, feed, publication, followed);
  noteTrips(state.journeyTrips, feed, publication);
  const source = { feed, feedOrder, time: publication.time };
  for (const change of publication.changes) {
    if (change.entity !== 'vehicle' || !isLive(change.kind)) continue;
    followVehicle(state, change, source, followed);
  }
  return followed;
}

function followVehicle(
  state: JourneysState,
  change: ChangeOf<'vehicle'>,
  { feed, feedOrder, time: snapshotTime }: { feed: string; feedOrder: string[]; time: number },
  followed: Followed,
): void {
  const { key: vehicle, lat, lon, speed, bearing, line, trip: named, isUnderWay = false } = change.value;
  if (lat === null || lon === null) return;
  const time = Math.floor(change.value.time ?? snapshotTime);
  const partition = partitionOfChange(change);
  const key = named?.key ?? triplessJourney(vehicle);
  const recordKey = shardRecordKey(partition, '', key);
  const journey = state.journeys.get(recordKey) ?? newJourney(key);
  const known = journey.tracks.find((track) => track.vehicle === vehicle && track.feed === feed);
  if (known && time <= latestTimeOf(known)) return;

  const trip = named ? findTrip(state.journeyTrips, journey, { partition, named, feedOrder }) : undefined;
  const delay = change.value.delay ?? trip?.delay ?? null;
  // The journey's own names, so that the change's can be dropped.
  const tripKey = trip?.key ?? (named && journey.key);
  const position = { time, feed, vehicle: known?.vehicle ?? vehicle, line, tripKey, lat, lon, speed, bearing, delay };
  const track = known ?? startTrack(feed, vehicle, position, isUnderWay);
  const progress = known ? extendTrack(known, position) : firstProgress(track);
  track.heardAt = snapshotTime;
  if (trip && trip.key !== journey.key) journey.alias = trip.key;
  if (known) state.journeys.touch(recordKey);
  else {
    journey.tracks = journey.tracks.concat(track);
    state.journeys.set(recordKey, journey);
  }

  track.lastRun = followed.positions.add(position, track.lastRun);
  followed.trails.add(journey, track, progress);
  if (trip?.status === 'upcoming' || trip?.status === 'finished') {
    // The time at the terminus must not become a halt when the trip begins.
    track.anchor.time = track.last.time;
    return;
  }
  countLegs(journey, track, progress.legs, partition, followed);
}
