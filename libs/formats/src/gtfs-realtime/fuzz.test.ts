import { at, InputError, type Random, seededRandom } from '@linepulse/base';
import { presentAlert, presentTrip, presentVehicle } from '@linepulse/model';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { march } from '@linepulse/tools/testing/snapshots';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { type Feed, openFeed } from './feed.ts';
import { readSnapshot } from './snapshot.ts';

const seed = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.FUZZ_RUNS ?? 1500);
const time = march('08:05');
const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:10, A 08:20', t2: 'A 25:00, B 25:10' } });

const sound = feedBody({
  time,
  trips: [
    {
      tripId: 't1',
      stops: [
        { stop: 'A', time, delay: -5 },
        { sequence: 2, relationship: 'SKIPPED' },
      ],
    },
    { line: 'r1', direction: 0, startDate: '20270310', startTime: '25:00:00', delay: 60, timestamp: time },
    { tripId: 'x', relationship: 'ADDED', vehicleId: 'v1', stops: [{ stop: 'B', sequence: 1, time: time + 99 }] },
  ],
  vehicles: [{ label: '7', tripId: 't1', lat: 60.17, lon: 24.94, speed: 3, bearing: 90, time, sequence: 2 }],
  alerts: [{ header: 'Works', cause: 'STRIKE', periods: [{ start: time }], selectors: [{ routeId: 'r1' }] }],
});

const pick = <Item>(random: Random, items: ArrayLike<Item>): Item => at(items, Math.floor(random() * items.length));

function damagedProtobuf(random: Random): Buffer {
  const bytes = [...sound];
  do {
    const byte = pick(random, [0, 0x7f, 0x80, 0xff, Math.floor(random() * 256), pick(random, sound)]);
    const [removed, added] = pick(random, [
      [1, 1],
      [1, 1],
      [1, 1],
      [6, 6],
      [1, 0],
      [0, 1],
    ] as const);
    bytes.splice(Math.floor(random() * bytes.length), removed, ...Array(added).fill(byte));
  } while (random() < 0.5);
  return Buffer.from(bytes);
}

const ODD_VALUES = [
  null,
  true,
  -1,
  0.5,
  1e300,
  -1e300,
  '',
  ' ',
  '1e999',
  'NaN',
  '\0',
  '\ud800',
  '__proto__',
  '00000101',
  '99991231',
  [],
  [[]],
  {},
];

function damagedJson(random: Random): Buffer {
  const { FeedMessage } = bindings.transit_realtime;
  const feed = FeedMessage.toObject(FeedMessage.decode(sound), { longs: String, enums: String });
  return Buffer.from(
    JSON.stringify(feed, (_, value) => (random() < 0.03 ? structuredClone(pick(random, ODD_VALUES)) : value)),
  );
}

/** Returns whether the body got as far as a snapshot. */
function isReadSoundly(body: Buffer): boolean {
  let feed: Feed;
  try {
    feed = openFeed(body);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
  const { trips, vehicles, alerts, rejects } = readSnapshot(feed, time, [timetable]).snapshot;
  expect(trips.length + vehicles.length + alerts.length + rejects.length).toBeGreaterThanOrEqual(feed.entityCount);
  const shown = [trips.map(presentTrip), vehicles.map((vehicle) => presentVehicle(vehicle)), alerts.map(presentAlert)];
  // NaN and Infinity do not survive JSON, and a database refuses NUL and half a surrogate pair.
  const json = JSON.stringify([trips, vehicles, alerts, shown]);
  expect(JSON.parse(json)).toEqual([trips, vehicles, alerts, shown]);
  expect(json).not.toMatch(/\\u0000|\\ud[89a-f]/);
  expect(rejects.map(({ detail }) => detail).join()).not.toMatch(/Cannot read prop|is not a function|outside a list/);
  return true;
}

describe(`damaged bodies (SEED=${seed})`, () => {
  it.each([
    { format: 'protobuf', damaged: damagedProtobuf },
    { format: 'JSON', damaged: damagedJson },
  ])('in $format give a named error or a sound snapshot', ({ damaged }) => {
    const random = seededRandom(seed);
    let read = 0;
    for (let run = 0; run < RUNS; run++) if (isReadSoundly(damaged(random))) read++;
    expect(read).toBeGreaterThan(RUNS / 4);
    expect(read).toBeLessThan(RUNS);
  });

  it('that are cut inside an entity are never taken for a smaller feed', () => {
    const counts = [...sound.keys()].flatMap((length) => {
      const cut = sound.subarray(0, length);
      return isReadSoundly(cut) ? openFeed(cut).entityCount : [];
    });
    expect(counts).toEqual([0, 1, 2, 3, 4]);
  });
});
