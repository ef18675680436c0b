import { DAY, isLive, MINUTE, type Publication, shardRecordKey, type Trip } from '@linepulse/model';
import type { Surroundings } from '@linepulse/timetable';
import type { TripRecord } from '../merging/trip-record.ts';
import { takePassage } from './passages.ts';
import { MAX_GAP_SECONDS } from './positions/crossings.ts';
import { closeProgress, forgetProgress, loseVehicle, takePosition } from './positions/progress.ts';
import type { FeedTrip, ObserverState } from './state.ts';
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

const statusOf = ({ status }: Trip): FeedTrip['status'] =>
  status === 'cancelled' || status === 'deleted' ? status : 'listed';

/** Notes when trips enter and leave a feed, and when they are cancelled or restored. Other changes touch nothing. */
function noteListings(step: Step, { changes, departed }: Publication, time: number, previousTime: number): void {
  const feedTripOf = (trip: Trip) => step.state.runs.get(step.keyOf(trip));
  const unlist = (trip: Trip) => {
    if (feedTripOf(trip)?.isListed) step.meet(trip, previousTime).isListed = false;
  };
  for (const trip of departed) unlist(trip);
  for (const { entity, kind, value } of changes) {
    if (entity !== 'trip') continue;
    if (!isLive(kind)) {
      unlist(value);
      continue;
    }
    const [known, status] = [feedTripOf(value), statusOf(value)];
    if (known?.isListed && known.status === status && known.trip.isReplacement === value.isReplacement) continue;
    Object.assign(step.meet(value, time), { status, statusAt: time, isListed: true });
  }
}

/** Writes what silent vehicles left open, and forgets the trips that are over. */
function sweep(step: Step, time: number, isEnd: boolean): void {
  const { runs, tracks } = step.state;
  for (const [key, feedTrip] of runs.ofFeed(step.feed)) {
    const progress = tracks.get(key);
    // Some shuttles run for ever under one name with no date. Each day of that is a trip.
    const isOver = isEnd || (feedTrip.trip.serviceDate === null && time - feedTrip.firstSeen >= DAY);
    if (progress && (isOver || time - progress.heardAt > MAX_GAP_SECONDS)) closeProgress(step, key, time);
    const lastSeen = feedTrip.isListed ? time : Math.max(feedTrip.lastSeen, progress?.heardAt ?? 0);
    if (!isOver && time - lastSeen <= FORGET_AFTER_SECONDS) continue;
    if (lastSeen > feedTrip.lastSeen) step.meet(feedTrip.trip, lastSeen);
    forgetProgress(step, key);
    runs.delete(key);
  }
}

/** Takes in a shard's part of one publication, and gives what it adds to the stored trips and visits. */
export function observe(
  state: ObserverState,
  feed: string,
  publication: Publication,
  around: Surroundings,
): TripRecord[] {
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
  return step.records();
}
