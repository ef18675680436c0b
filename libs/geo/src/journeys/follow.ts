import {
  type ChangeOf,
  isLive,
  joinKey,
  type Publication,
  partitionOfChange,
  shardRecordKey,
  type TripStatus,
} from '@linepulse/model';
import { findTrip, noteTrips } from './known-trips.ts';
import { closeGlimpses, releaseSilent } from './silence.ts';
import { countLegs, type Followed, type JourneysState, newFollowed } from './state.ts';
import { extendTrack, latestTimeOf, startTrack } from './track.ts';

const AT_TERMINUS: (TripStatus | undefined)[] = ['upcoming', 'finished'];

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
  for (const change of publication.changes) {
    if (change.entity !== 'vehicle' || !isLive(change.kind)) continue;
    followVehicle(state, change, { feed, feedOrder, time: publication.time }, followed);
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
  const journey = state.journeys.get(recordKey) ?? { key, alias: null, tracks: [], measuredUntil: 0 };
  const known = journey.tracks.find((track) => track.vehicle === vehicle && track.feed === feed);
  if (known && time <= latestTimeOf(known)) return;

  const trip = named ? findTrip(state.journeyTrips, partition, named, feedOrder) : undefined;
  const delay = change.value.delay ?? trip?.delay ?? null;
  const fix = { time, lat, lon, speed, bearing, delay };
  const countBefore = known?.count ?? 0;
  const keptBefore = known?.kept.time ?? 0;
  const [track, { points, kept, legs }] = known ? extendTrack(known, fix) : startTrack(feed, vehicle, fix, isUnderWay);
  track.heardAt = snapshotTime;
  if (!known) journey.tracks.push(track);
  if (trip && trip.key !== key) journey.alias = trip.key;
  if (known) state.journeys.touch(recordKey);
  else state.journeys.set(recordKey, journey);

  // The journey's own names, so that the change's can be dropped.
  const tripKey = trip?.key ?? (named && journey.key);
  followed.positions.push({ time, feed, vehicle: track.vehicle, line, tripKey, lat, lon, speed, bearing, delay });
  const name = { journey: journey.key, feed, vehicle: track.vehicle };
  followed.trails.add(track, {
    track: name,
    alias: journey.alias,
    points,
    countBefore,
    kept,
    keptBefore,
    isLast: false,
  });
  if (AT_TERMINUS.includes(trip?.status)) {
    // The time at the terminus must not become a halt when the trip begins.
    track.anchor = { lat: track.anchor.lat, lon: track.anchor.lon, time: track.last.time };
    return;
  }
  countLegs(journey, track, legs, partition, followed);
}
