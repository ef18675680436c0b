import type { TripInstance } from '@linepulse/model';
import { secondsOfGtfsTime } from '@linepulse/model';
import type { Timetables } from '@linepulse/timetable';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';

const { FeedEntity, FeedHeader, FeedMessage, TripDescriptor } = bindings.transit_realtime;
const { ADDED, DUPLICATED, REPLACEMENT, SCHEDULED } = TripDescriptor.ScheduleRelationship;

/** Field 2 of the message, with a length. */
const ENTITY_TAG = Uint8Array.of(2 * 8 + 2);
const ENTITIES_AT_A_TIME = 200;

/** Writes a whole feed. It yields now and then, so that its caller can do other work. */
export function* encodeFeed(entities: Iterable<Rt.IFeedEntity>, timestamp: number): Generator<void, Buffer> {
  const header = { gtfsRealtimeVersion: '2.0', incrementality: FeedHeader.Incrementality.FULL_DATASET, timestamp };
  const parts = [FeedMessage.encode({ header }).finish()];
  let count = 0;
  for (const entity of entities) {
    parts.push(ENTITY_TAG, FeedEntity.encodeDelimited(entity).finish());
    if (++count % ENTITIES_AT_A_TIME === 0) yield;
  }
  return Buffer.concat(parts);
}

/** Gives ids back as they are, and numbers those that it has seen before. */
export function uniqueIds(): (id: string) => string {
  const taken = new Set<string>();
  return (id) => {
    let unique = id;
    for (let count = 2; taken.has(unique); count++) unique = `${id}-${count}`;
    taken.add(unique);
    return unique;
  };
}

/** How a trip is named to other readers, alike in trip updates and positions. */
export function descriptorOf(trip: TripInstance, { inUse }: Timetables): Rt.ITripDescriptor {
  const { tripId, added, copyOf, isReplacement, timetableId, startTime } = trip;
  const isCopy = copyOf !== undefined && timetableId !== null;
  // An extra trip may not have the id of a planned one.
  const isClash = added && !isCopy && tripId !== null && inUse.some((timetable) => timetable.trip(tripId));
  return {
    tripId: isClash ? `${tripId}-added` : tripId,
    routeId: trip.line,
    directionId: trip.direction,
    startDate: trip.serviceDate,
    startTime: secondsOfGtfsTime(startTime) === null ? null : startTime,
    scheduleRelationship: isCopy ? DUPLICATED : added ? ADDED : isReplacement ? REPLACEMENT : SCHEDULED,
  };
}
