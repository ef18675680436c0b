import { hashText } from '@linepulse/base';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { expect, it } from 'vitest';
import { openFeed } from '../feed.ts';
import { readSnapshot } from '../snapshot.ts';

const time = march('08:00');
const update = (tripId: string, delay: number, timestamp = time) => ({ tripId, delay, timestamp });

it('tells apart trips whose keys have the same hash, and still finds their repeats', () => {
  const [one, other] = ['tdltre4', 'teh9j4w'];
  expect(hashText(`${one}~`)).toBe(hashText(`${other}~`));
  const trips = [
    update(one, 1),
    update(other, 2),
    update(other, 3, time + 1),
    update(one, 4, time + 1),
    update(one, 5),
  ];
  const { snapshot } = readFeed({ time, trips });
  expect(snapshot.trips.map(({ tripId, delay }) => [tripId, delay])).toEqual([
    [other, 3],
    [one, 4],
  ]);
  expect(snapshot.rejects).toHaveLength(3);
});

it('finds no fault with an update that a newer one replaces', () => {
  const trips = [update('mended', 30_000), update('broken', 40_000), update('mended', 60, time + 1)];
  const { findings, counts } = readFeed({ time, trips });
  expect(findings[0]).toMatchObject({ code: 'implausible-delays', count: 1, example: 'trip broken, delay 40000 s' });
  expect(counts.running).toBe(1);
});

it('gives ids that survive being stored, though JSON can spell half a character', () => {
  const entity = [{ id: '1', tripUpdate: { trip: { tripId: 't\ud800', routeId: '\udc00' }, delay: 5 } }];
  const body = Buffer.from(JSON.stringify({ header: { gtfsRealtimeVersion: '2.0' }, entity }));
  expect(readSnapshot(openFeed(body), time, []).snapshot.trips).toMatchObject([{ key: 't\ufffd~', line: '\ufffd' }]);
});
