import { DAY, isLive, MINUTE, type Publication, shardRecordKey } from '@linepulse/model';
import type { Sighting } from '../merging/sighting.ts';
import { noteListings } from './listing.ts';
import { takePassage } from './passages.ts';
import type { Surroundings } from './plan.ts';
import { MAX_GAP_SECONDS } from './positions/crossings.ts';
import { closeTrack, forgetTrack, loseVehicle, takePosition } from './positions/tracks.ts';
import type { ObserverState } from './state.ts';
import { Step } from './step.ts';

/** Longer than a layover, so that an arrival is still known when the departure comes. */
const FORGET_AFTER_SECONDS = 30 * MINUTE;

/** The ids of the timetables that `observe` will ask for. */
export function timetablesNeeded(
  { runs, tracks }: ObserverState,
  feed: string,
  { type, changes, passages }: Publication,
): Set<string> {
  const ids = new Set<string | null | undefined>(passages.map(({ trip }) => trip.timetableId));
  for (const { entity, value } of changes) if (entity === 'vehicle') ids.add(value.trip?.timetableId);
  const swept = type === 'update' || tracks.size === 0 ? [] : runs.ofFeed(feed);
  for (const [key, { trip }] of swept) if (tracks.get(key)) ids.add(trip.timetableId);
  return new Set([...ids].filter((id) => typeof id === 'string'));
}

/** Writes what silent vehicles left open, and forgets the trips that are over. */
function sweep(step: Step, time: number, isEnd: boolean): void {
  const { runs, tracks } = step.state;
  for (const [key, run] of runs.ofFeed(step.feed)) {
    const track = tracks.get(key);
    // Some shuttles run for ever under one name with no date. Each day of that is a trip.
    const isOver = isEnd || (run.trip.serviceDate === null && time - run.firstSeen >= DAY);
    if (track && (isOver || time - track.heardAt > MAX_GAP_SECONDS)) closeTrack(step, key, time);
    const lastSeen = run.isListed ? time : Math.max(run.lastSeen, track?.heardAt ?? 0);
    if (!isOver && time - lastSeen <= FORGET_AFTER_SECONDS) continue;
    if (lastSeen > run.lastSeen) step.meet(run.trip, lastSeen);
    forgetTrack(step, key);
    runs.delete(key);
  }
}

/** Takes in a shard's part of one publication, and gives what it adds to the stored trips and visits. */
export function observe(
  state: ObserverState,
  feed: string,
  publication: Publication,
  around: Surroundings,
): Sighting[] {
  const { type, changes, passages } = publication;
  const step = new Step(state, feed, around);
  const clockKey = shardRecordKey(null, feed);
  const previousTime = state.feedClocks.get(clockKey) ?? publication.time;
  // Only a snapshot's time is event time.
  const time = type === 'snapshot' ? publication.time : previousTime;

  noteListings(step, publication, time, previousTime);
  for (const passage of passages) takePassage(step, passage, time);
  // A vehicle that has left hands over its trip at once.
  for (const { entity, kind, value } of changes)
    if (entity === 'vehicle' && kind === 'missing') loseVehicle(step, value);
  for (const { entity, kind, value } of changes) {
    if (entity === 'vehicle' && isLive(kind)) takePosition(step, value, value.time ?? publication.time);
  }
  if (type !== 'update') sweep(step, time, type === 'end');
  if (type === 'snapshot') state.feedClocks.set(clockKey, time);
  if (type === 'end') state.feedClocks.delete(clockKey);
  return step.sightings();
}
