import { DAY, isFromPosition, isLive, MINUTE, type Publication, shardRecordKey, type Trip } from '@linepulse/model';
import type { Surroundings, Timetable } from '@linepulse/timetable';
import type { TripRecord } from '../merging/trip-record.ts';
import { takePassage } from './passages.ts';
import { noteVehicle, takePositionPassage } from './positions.ts';
import type { FeedTrip, ObserverState } from './state.ts';
import { Step } from './step.ts';

/** Longer than a layover, so that an arrival is still known when the departure comes. */
const FORGET_AFTER_SECONDS = 30 * MINUTE;

/** The ids of the timetables that `observe` will ask for. */
const timetablesNeeded = ({ passages, positionPassages }: Publication): Set<string> =>
  new Set([...passages, ...positionPassages].flatMap(({ trip }) => trip.timetableId ?? []));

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
    if (isFromPosition(value)) continue;
    const [known, status] = [feedTripOf(value), statusOf(value)];
    if (known?.isListed && known.status === status && known.trip.isReplacement === value.isReplacement) continue;
    Object.assign(step.meet(value, time), { status, statusAt: time, isListed: true });
  }
}

/** Forgets the trips that are over. */
function sweep(step: Step, time: number, isEnd: boolean): void {
  const { runs } = step.state;
  for (const [key, feedTrip] of runs.ofFeed(step.feed)) {
    // Some shuttles run for ever under one name with no date. Each day of that is a trip.
    const isOver = isEnd || (feedTrip.trip.serviceDate === null && time - feedTrip.firstSeen >= DAY);
    const lastSeen = feedTrip.isListed ? time : feedTrip.lastSeen;
    if (!isOver && time - lastSeen <= FORGET_AFTER_SECONDS) continue;
    if (lastSeen > feedTrip.lastSeen) step.meet(feedTrip.trip, lastSeen);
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
  const { type, changes, passages, positionPassages } = publication;
  const clockKey = shardRecordKey(null, feed);
  const previousTime = state.feedClocks.get(clockKey) ?? publication.time;
  const step = new Step(state, feed, around, previousTime);
  // Only a snapshot's time is event time.
  const time = type === 'snapshot' ? publication.time : previousTime;

  noteListings(step, publication, time, previousTime);
  for (const passage of passages) takePassage(step, passage, time);
  for (const { entity, kind, value } of changes) {
    if (entity === 'vehicle' && isLive(kind)) noteVehicle(step, value, value.time ?? publication.time);
  }
  for (const passage of positionPassages) takePositionPassage(step, passage);
  if (type !== 'update') sweep(step, time, type === 'end');
  if (type === 'snapshot') state.feedClocks.set(clockKey, time);
  if (type === 'end') state.feedClocks.delete(clockKey);
  return step.records();
}

const observed = new WeakMap<Publication, TripRecord[]>();

/**
 * `observe` for statistics that share the observer's tables: the first to ask takes the publication in, and the others
 * get the same records, which none may change.
 */
export async function observeOnce(
  state: ObserverState,
  entry: Publication & { feed: string },
  { inUse, timeZone }: Omit<Surroundings, 'byId'>,
  stored: { stillStored(ids: string[]): Promise<Timetable[]> },
): Promise<TripRecord[]> {
  const known = observed.get(entry);
  if (known) return known;
  const named = await stored.stillStored([...timetablesNeeded(entry)]);
  const byId = new Map([...inUse, ...named].map((timetable) => [timetable.id, timetable]));
  const records = observe(state, entry.feed, entry, { inUse, byId, timeZone });
  observed.set(entry, records);
  return records;
}
