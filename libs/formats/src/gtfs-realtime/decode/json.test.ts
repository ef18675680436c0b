import { feedBody } from '@linepulse/tools/testing/feeds';
import { march } from '@linepulse/tools/testing/snapshots';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { openFeed } from '../feed.ts';
import { readSnapshot } from '../snapshot.ts';

const { FeedMessage } = bindings.transit_realtime;
const time = march('08:05');
const read = (body: Uint8Array | string) => readSnapshot(openFeed(Buffer.from(body)), time, []).snapshot;
const readEntities = (...entity: unknown[]) => read(JSON.stringify({ header: { timestamp: time }, entity }));

const protobuf = feedBody({
  time,
  trips: [
    {
      tripId: 't1',
      line: 'r7',
      direction: 0,
      startDate: '20270310',
      vehicleId: 'v7',
      stops: [
        { stop: 'A', relationship: 'SKIPPED' },
        { stop: 'B', sequence: 2, time: time + 60, delay: -30 },
      ],
    },
    { tripId: 't2', relationship: 'CANCELED' },
    { tripId: 't1', relationship: 'DUPLICATED', properties: { tripId: 't3', startTime: '08:00:00' }, delay: 0 },
  ],
  vehicles: [
    { id: 'v7', label: 'Seven', tripId: 't1', lat: 60.17, lon: 24.94, speed: 8.3, time, status: 'STOPPED_AT' },
  ],
  alerts: [{ header: 'Works', cause: 'CONSTRUCTION', periods: [{ start: time }], selectors: [{ routeId: 'r7' }] }],
  entities: [{ id: 'gone', isDeleted: true }],
});

const asJson = (options: object) =>
  JSON.stringify(FeedMessage.toObject(FeedMessage.decode(protobuf), options), null, 1);
const respelled = (json: string, spell: (key: string) => string) => json.replace(/\w+(?=":)/g, spell);
const canonical = asJson({ longs: String, enums: String });

describe('the JSON form', () => {
  it.each([
    ['names for enums and strings for 64-bit numbers', canonical],
    ['numbers for both', asJson({ longs: Number })],
    ['snake_case keys', respelled(canonical, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`))],
    ['capitalised keys', respelled(canonical, (key) => key.replace(/^./, (letter) => letter.toUpperCase()))],
    ['a byte order mark', `\ufeff${canonical}`],
    ['a line break first', `\n${canonical}`],
  ])('with %s reads as the protobuf does', (_, json) => {
    expect(openFeed(Buffer.from(json))).toMatchObject({ format: 'json', headerTime: time, entityCount: 6 });
    expect(read(json)).toEqual(read(protobuf));
  });

  it('may leave out an empty list of entities', () => {
    expect(read('{"header":{"gtfsRealtimeVersion":"2.0"}}').trips).toEqual([]);
  });

  it('takes numbers for ids, an item for a list of one, and null or "" for what is absent', () => {
    const stopTimeUpdate = { stopId: 7, arrival: { time: time + 5, delay: '' }, departure: null };
    const { trips } = readEntities({ id: 1, tripUpdate: { trip: { tripId: 12, routeId: null }, stopTimeUpdate } });
    expect(trips).toMatchObject([{ tripId: '12', line: null, stop: '7', delay: null }]);
  });

  it.each([
    ['malformed-entity', { id: 'x', tripUpdate: { trip: { tripId: 't1' }, delay: 'soon' } }, 'delay'],
    ['malformed-entity', { id: 'x', tripUpdate: { trip: { tripId: 't1' }, delay: 2 ** 32 } }, 'delay'],
    ['malformed-entity', null, 'the entity'],
    ['missing-field', { id: 'x', tripUpdate: {} }, 'trip'],
    ['missing-field', { id: 'x', vehicle: { position: { longitude: 25 } } }, 'position.latitude'],
  ])('names the field of a %s, and keeps the rest', (reason, entity, field) => {
    expect(readEntities(entity, { id: 'ok', vehicle: {} })).toMatchObject({
      vehicles: [{ key: 'ok' }],
      rejects: [{ outcome: 'error', reason, detail: expect.stringContaining(field) }],
    });
  });

  it('does not take an unknown relationship for SCHEDULED', () => {
    const tripUpdate = { trip: { tripId: 't1', scheduleRelationship: 'constructor' } };
    const feed = openFeed(Buffer.from(JSON.stringify({ header: {}, entity: [{ id: 'x', tripUpdate }] })));
    expect(feed.entity(0).trip?.().trip.relationship).toBe(-1);
  });
});
