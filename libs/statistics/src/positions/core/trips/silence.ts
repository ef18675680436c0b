import { floorTo, MINUTE, type Publication, partitionOfRecord, shardRecordKey } from '@linepulse/model';
import { closeGlimpse } from './legs.ts';
import { countLegs, FORGET_AFTER_SECONDS, type Followed, type JourneysState } from './state.ts';
import type { Track } from './track.ts';

const GLIMPSE_OVER_SECONDS = 5;

/** Counts the vehicles that fell silent a moment after they were first heard. */
export function closeGlimpses(
  state: JourneysState,
  feed: string,
  { type, time }: Publication,
  followed: Followed,
): void {
  for (const [recordKey, journey] of state.journeys.ofFeed(feed)) {
    for (const track of journey.tracks) {
      if (track.glimpsedAt === null || track.feed !== feed) continue;
      if (type !== 'end' && time - track.heardAt < GLIMPSE_OVER_SECONDS) continue;
      const partition = partitionOfRecord(recordKey) ?? '';
      countLegs(journey, track, closeGlimpse(track, track.last), partition, followed);
      state.journeys.set(recordKey, journey);
    }
  }
}

/** Once a minute, ends the trails of the vehicles that have long been silent, and forgets them. */
export function releaseSilent(
  state: JourneysState,
  feed: string,
  { type, time }: Publication,
  followed: Followed,
): void {
  const sweepKey = shardRecordKey(null, feed);
  if (type === 'end') state.journeySweeps.delete(sweepKey);
  else if (state.journeySweeps.get(sweepKey) === floorTo(time, MINUTE)) return;
  else state.journeySweeps.set(sweepKey, floorTo(time, MINUTE));

  const isSilent = (track: Track) =>
    track.feed === feed && (type === 'end' || time - track.heardAt > FORGET_AFTER_SECONDS);
  for (const [recordKey, journey] of state.journeys.ofFeed(feed)) {
    if (!journey.tracks.some(isSilent)) continue;
    for (const silent of journey.tracks.filter(isSilent)) {
      const { last, count, kept } = silent;
      followed.trails.add(
        journey,
        silent,
        { points: [], countBefore: count, kept: [last], keptBefore: kept.time },
        true,
      );
    }
    journey.tracks = journey.tracks.filter((track) => !isSilent(track));
    if (journey.tracks.length > 0) state.journeys.set(recordKey, journey);
    else state.journeys.delete(recordKey);
  }
}
