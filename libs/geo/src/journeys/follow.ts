import {
  type ChangeOf,
  floorTo,
  isLive,
  joinKey,
  MINUTE,
  type Publication,
  parseShardRecordKey,
  partitionOfChange,
  Records,
  shardRecordKey,
  type TripStatus,
} from '@linepulse/model';
import { along } from '../geometry.ts';
import type { Position } from '../positions/position.ts';
import type { TrailUpdate } from '../trails/updates.ts';
import { findTrip, noteTrips, type TripsOfLine } from './known-trips.ts';
import { closeGlimpse, type Leg } from './legs.ts';
import { extendTrack, latestTimeOf, startTrack, type Track } from './track.ts';

// Positions older than ten minutes never reach a shard, so after this long no repeat can come.
const FORGET_AFTER_SECONDS = 11 * MINUTE;
const GLIMPSE_OVER_SECONDS = 5;
const AT_TERMINUS: (TripStatus | undefined)[] = ['upcoming', 'finished'];

interface Journey {
  key: string;
  /** Its key in the trip updates, where they name the trip by other fields than the positions do. */
  alias: string | null;
  tracks: Track[];
  /** No time before this is measured again, however many vehicles run the journey. */
  measuredUntil: number;
}

export const newJourneysState = () => ({
  journeys: new Records<Journey>(),
  journeyTrips: new Records<TripsOfLine>(),
  /** For each feed, the minute in which silent vehicles were last looked for. */
  journeySweeps: new Records<number>(),
});
export type JourneysState = ReturnType<typeof newJourneysState>;

export interface Followed {
  positions: Position[];
  trails: TrailUpdate[];
  /** `time` is when a leg counts: at its end, or when it was heard if the feed lags. */
  legs: { partition: string; leg: Leg; time: number }[];
}

export const newFollowed = (): Followed => ({ positions: [], trails: [], legs: [] });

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
  state.journeys.set(recordKey, journey);

  const tripKey = trip?.key ?? named?.key ?? null;
  followed.positions.push({ time, feed, vehicle, line, tripKey, lat, lon, speed, bearing, delay });
  const { alias } = journey;
  followed.trails.push({
    track: { journey: key, feed, vehicle },
    alias,
    points,
    countBefore,
    kept,
    keptBefore,
    isLast: false,
  });
  if (AT_TERMINUS.includes(trip?.status)) {
    // The time at the terminus must not become a halt when the trip begins.
    track.anchor.time = track.last.time;
    return;
  }
  countLegs(journey, track, legs, partition, followed);
}

function countLegs(journey: Journey, track: Track, legs: Leg[], partition: string, followed: Followed): void {
  const isLagging = track.heardAt - latestTimeOf(track) > FORGET_AFTER_SECONDS;
  for (const leg of legs) {
    if (leg.end <= journey.measuredUntil) continue;
    const time = isLagging ? track.heardAt : leg.end;
    followed.legs.push({ partition, leg: legSince(leg, journey.measuredUntil), time });
    journey.measuredUntil = leg.end;
  }
}

const legSince = (leg: Leg, time: number): Leg =>
  time <= leg.start
    ? leg
    : { ...leg, start: time, from: along(leg.from, leg.to, (time - leg.start) / (leg.end - leg.start)) };

function closeGlimpses(state: JourneysState, feed: string, { type, time }: Publication, followed: Followed): void {
  for (const [recordKey, journey] of state.journeys) {
    for (const track of journey.tracks) {
      if (track.glimpsedAt === null || track.feed !== feed) continue;
      if (type !== 'end' && time - track.heardAt < GLIMPSE_OVER_SECONDS) continue;
      const partition = parseShardRecordKey(recordKey).partition ?? '';
      countLegs(journey, track, closeGlimpse(track, track.last), partition, followed);
      state.journeys.set(recordKey, journey);
    }
  }
}

function releaseSilent(state: JourneysState, feed: string, { type, time }: Publication, followed: Followed): void {
  const sweepKey = shardRecordKey(null, feed);
  if (type === 'end') state.journeySweeps.delete(sweepKey);
  else if (state.journeySweeps.get(sweepKey) === floorTo(time, MINUTE)) return;
  else state.journeySweeps.set(sweepKey, floorTo(time, MINUTE));

  const isSilent = (track: Track) =>
    track.feed === feed && (type === 'end' || time - track.heardAt > FORGET_AFTER_SECONDS);
  for (const [recordKey, journey] of state.journeys) {
    if (!journey.tracks.some(isSilent)) continue;
    for (const { vehicle, last, count, kept } of journey.tracks.filter(isSilent)) {
      const track = { journey: journey.key, feed, vehicle };
      followed.trails.push({
        track,
        alias: journey.alias,
        points: [],
        countBefore: count,
        kept: [last],
        keptBefore: kept.time,
        isLast: true,
      });
    }
    journey.tracks = journey.tracks.filter((track) => !isSilent(track));
    if (journey.tracks.length > 0) state.journeys.set(recordKey, journey);
    else state.journeys.delete(recordKey);
  }
}
