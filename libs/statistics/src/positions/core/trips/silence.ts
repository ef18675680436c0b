import { floorTo, MINUTE, type Publication, partitionOfRecord, shardRecordKey } from '@linepulse/model';
import { closeGlimpse } from './legs.ts';
import { countLegs, FORGET_AFTER_SECONDS, type Followed, type FollowingState } from './state.ts';
import type { FollowedVehicle } from './vehicle.ts';

const GLIMPSE_OVER_SECONDS = 5;

/** Counts the vehicles that fell silent a moment after they were first heard. */
export function closeGlimpses(
  state: FollowingState,
  feed: string,
  { type, time }: Publication,
  followed: Followed,
): void {
  for (const [recordKey, trip] of state.journeys.ofFeed(feed)) {
    for (const held of trip.vehicles) {
      if (held.glimpsedAt === null || held.feed !== feed) continue;
      if (type !== 'end' && time - held.heardAt < GLIMPSE_OVER_SECONDS) continue;
      const partition = partitionOfRecord(recordKey) ?? '';
      countLegs(trip, held, closeGlimpse(held, held.last), partition, followed);
      state.journeys.set(recordKey, trip);
    }
  }
}

/** Once a minute, ends the trails of the vehicles that have long been silent, and forgets them. */
export function releaseSilent(
  state: FollowingState,
  feed: string,
  { type, time }: Publication,
  followed: Followed,
): void {
  const sweepKey = shardRecordKey(null, feed);
  if (type === 'end') state.journeySweeps.delete(sweepKey);
  else if (state.journeySweeps.get(sweepKey) === floorTo(time, MINUTE)) return;
  else state.journeySweeps.set(sweepKey, floorTo(time, MINUTE));

  const isSilent = (held: FollowedVehicle) =>
    held.feed === feed && (type === 'end' || time - held.heardAt > FORGET_AFTER_SECONDS);
  for (const [recordKey, trip] of state.journeys.ofFeed(feed)) {
    if (!trip.vehicles.some(isSilent)) continue;
    for (const silent of trip.vehicles.filter(isSilent)) {
      const { last, count, kept } = silent;
      followed.trails.add(trip, silent, { points: [], countBefore: count, kept: [last], keptBefore: kept.time }, true);
    }
    trip.vehicles = trip.vehicles.filter((held) => !isSilent(held));
    if (trip.vehicles.length > 0) state.journeys.set(recordKey, trip);
    else state.journeys.delete(recordKey);
  }
}
