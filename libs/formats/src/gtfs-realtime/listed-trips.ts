import type { Trip } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import type { TripMessage } from './decode/messages.ts';
import type { Feed } from './feed.ts';
import type { ExpectedCall } from './trips/progress.ts';
import { readExpectedCalls, readTrip } from './trips/read-trip.ts';
import { keepNewest } from './trips/trip-list.ts';

/** A trip of a body, whose stops stay there until they are asked for. */
export interface ListedTrip {
  trip: Trip;
  vehicleId: string | null;
  /** The update's own timestamp, else the snapshot's. */
  asOf: number;
  /** The stops that it names besides those of the timetable's trip. */
  otherStops: string[];
  /** One for each call of a timetabled trip, else for each stop update. */
  readCalls(): ExpectedCall[];
}

const ENTITIES_AT_A_TIME = 500;

function otherStopsOf({ stops }: TripMessage, { timetableId }: Trip): string[] {
  const others: string[] = [];
  for (const update of stops) {
    if (update.assignedStopId !== null) others.push(update.assignedStopId);
    const stopId = timetableId === null ? update.stopId : null;
    if (stopId !== null) others.push(stopId);
  }
  return others;
}

function readListed(feed: Feed, index: number, time: number, timetables: readonly Timetable[]) {
  try {
    const { id, isDeleted, trip: readMessage } = feed.entity(index);
    if (id === null || isDeleted || !readMessage) return null;
    const message = readMessage();
    const reading = readTrip(message, time, timetables);
    if (!reading) return null;
    const { trip, twinKey } = reading;
    const listed: ListedTrip = {
      trip,
      vehicleId: message.vehicleId,
      asOf: Math.min(message.timestamp ?? time, time),
      otherStops: otherStopsOf(message, trip),
      readCalls: () => readExpectedCalls(readMessage(), trip.status, time, timetables),
    };
    return { listed, twinKey, timestamp: reading.time };
  } catch {
    // The source has made a dead letter of it.
    return null;
  }
}

/** The trips that `packSnapshot` keeps of a body. It yields now and then, so that its caller can do other work. */
export function* listTrips(feed: Feed, time: number, timetables: readonly Timetable[]): Generator<void, ListedTrip[]> {
  const found = [];
  for (let index = 0; index < feed.entityCount; index++) {
    const read = readListed(feed, index, time, timetables);
    if (read) found.push(read);
    if ((index + 1) % ENTITIES_AT_A_TIME === 0) yield;
  }
  const twinKeys = new Set(found.map(({ twinKey }) => twinKey));
  const { kept } = keepNewest(
    found.filter(({ listed: { trip } }) => !(trip.added && twinKeys.has(trip.key))),
    ({ listed }) => listed.trip.key,
    ({ timestamp }) => timestamp,
  );
  return kept.map(({ listed }) => listed);
}
