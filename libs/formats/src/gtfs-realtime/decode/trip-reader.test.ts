import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { range } from '@linepulse/base';
import { corpusFeeds, corpusIsAbsent } from '@linepulse/tools/testing/corpus';
import { feedBody } from '@linepulse/tools/testing/feeds';
import fc from 'fast-check';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { openFeed } from '../feed.ts';
import {
  checkedId,
  descriptorOf,
  instant,
  StopRelationship,
  type StopUpdate,
  sent,
  type TripMessage,
} from './messages.ts';

const seed = Number(process.env.SEED ?? 1);

function stopUpdateOf(stop: Rt.TripUpdate.IStopTimeUpdate): StopUpdate {
  const stopId = checkedId(sent(stop, 'stopId'));
  return {
    stopId,
    isAt: (id) => id === stopId,
    sequence: sent(stop, 'stopSequence'),
    relationship: sent(stop, 'scheduleRelationship') ?? StopRelationship.scheduled,
    arrivalTime: instant(sent(stop.arrival, 'time')),
    arrivalDelay: sent(stop.arrival, 'delay'),
    departureTime: instant(sent(stop.departure, 'time')),
    departureDelay: sent(stop.departure, 'delay'),
    uncertainty: Math.max(0, sent(stop.arrival, 'uncertainty') ?? 0, sent(stop.departure, 'uncertainty') ?? 0),
    scheduledArrival: instant(sent(stop.arrival, 'scheduledTime')),
    scheduledDeparture: instant(sent(stop.departure, 'scheduledTime')),
    assignedStopId: checkedId(sent(stop.stopTimeProperties, 'assignedStopId')),
  };
}

function tripMessageOf(update: Rt.ITripUpdate): TripMessage {
  const id = (name: 'tripId' | 'startDate' | 'startTime') => checkedId(sent(update.tripProperties, name));
  return {
    trip: descriptorOf(update.trip),
    properties: update.tripProperties
      ? { tripId: id('tripId'), startDate: id('startDate'), startTime: id('startTime') }
      : null,
    vehicleId: checkedId(sent(update.vehicle, 'id')),
    hasVehicle: Boolean(sent(update.vehicle, 'id') || sent(update.vehicle, 'label')),
    timestamp: instant(sent(update, 'timestamp')),
    delay: sent(update, 'delay'),
    stops: (update.stopTimeUpdate ?? []).map(stopUpdateOf),
  };
}

const spelledOut = (message: TripMessage) => ({
  ...message,
  stops: message.stops.map((stop) => [
    [stop.stopId, stop.isAt(stop.stopId ?? ''), stop.isAt(Buffer.from(stop.stopId ?? '').toString('latin1'))],
    [stop.sequence, stop.relationship, stop.arrivalTime, stop.arrivalDelay, stop.departureTime, stop.departureDelay],
    [stop.uncertainty, stop.scheduledArrival, stop.scheduledDeparture, stop.assignedStopId],
  ]),
});

/** What this project's reader and the reference each make of a body's entities. */
function bothReadings(body: Buffer) {
  const feed = openFeed(body);
  const ours = range(feed.entityCount).map((index) => {
    const { id, isDeleted, trip } = feed.entity(index);
    return { id, isDeleted, trip: trip && spelledOut(trip()) };
  });
  const reference = bindings.transit_realtime.FeedMessage.decode(body).entity.map(({ id, isDeleted, tripUpdate }) => ({
    id,
    isDeleted,
    trip: tripUpdate ? spelledOut(tripMessageOf(tripUpdate)) : null,
  }));
  return { ours, reference };
}

const some = <Model>(model: { [Key in keyof Model]: fc.Arbitrary<Model[Key]> }) =>
  fc.record(model, { requiredKeys: [] });
const text = fc
  .oneof(fc.string(), fc.string({ unit: 'binary' }), fc.string({ minLength: 120, maxLength: 400 }))
  .map((value) => value.replaceAll('\0', ''));
const uint32 = fc.oneof(fc.nat(40), fc.nat(2 ** 32 - 1));
const int64 = fc.oneof(fc.integer({ min: 0, max: 2e9 }), fc.integer({ min: 1e12, max: 2e12 }), fc.maxSafeInteger());
const relationship = fc.integer({ min: -1, max: 42 });
const name = { tripId: text, startDate: text, startTime: text };
const event = fc.oneof(
  some({ delay: fc.integer(), time: int64, uncertainty: fc.integer(), scheduledTime: int64 }),
  // The usual form.
  fc.record({ delay: fc.oneof(fc.integer(), fc.nat(300)), time: int64 }),
);
const stop = some({
  stopId: text,
  stopSequence: uint32,
  arrival: event,
  departure: event,
  scheduleRelationship: relationship,
  stopTimeProperties: some({ assignedStopId: text }),
});
const trip = some({ ...name, routeId: text, directionId: uint32, scheduleRelationship: relationship });
const rest = some({
  vehicle: some({ id: text, label: text }),
  stopTimeUpdate: fc.array(stop),
  timestamp: int64.map(Math.abs),
  delay: fc.integer(),
  tripProperties: some({ ...name, shapeId: text }),
});
const entity = fc.record({
  id: text,
  isDeleted: fc.boolean(),
  tripUpdate: fc.tuple(trip, rest).map(([trip, rest]) => ({ trip, ...rest })),
});

describe('the trip update reader', () => {
  it(`equals gtfs-realtime-bindings on any feed (SEED=${seed})`, () => {
    const agrees = fc.property(fc.array(entity), (entities) => {
      const { ours, reference } = bothReadings(feedBody({ entities }));
      expect(ours).toEqual(reference);
    });
    fc.assert(agrees, { seed, numRuns: 200 });
  });

  it.skipIf(corpusIsAbsent)('equals it on every real protobuf feed', () => {
    for (const path of corpusFeeds().filter((file) => !file.endsWith('.json'))) {
      const saved = readFileSync(path);
      const { ours, reference } = bothReadings(path.endsWith('.gz') ? gunzipSync(saved) : saved);
      // As text, because a deep comparison of millions of stop updates takes minutes.
      expect(JSON.stringify(ours) === JSON.stringify(reference), path).toBe(true);
    }
  });
});
