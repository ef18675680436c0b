import { HOUR } from '@linepulse/model';
import type { Stretch, TripRecord } from '@linepulse/observing';
import type { Database } from '@linepulse/store';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { aTripRecord, aVisit } from '@linepulse/tools/testing/visits';
import { expect, it } from 'vitest';
import { loadFeedRecords } from './coverage.ts';
import { loadTrips } from './read.ts';
import { replaceVisits } from './replace.ts';
import { storeVisitBatches } from './write.ts';

const runtimes = useRuntimes();

/** A trip that left each stop so many minutes after eight. */
function trip(id: string, minutes: Record<string, number>): TripRecord {
  const visits = Object.entries(minutes).map(([stop, minute]) => {
    const time = T + 60 * minute;
    return aVisit(stop, stop.charCodeAt(0), { actualArrival: time, actualDeparture: time, saidAt: time });
  });
  const times = visits.map(({ saidAt }) => saidAt);
  return aTripRecord(id, { visits, firstSeen: Math.min(...times), lastSeen: Math.max(...times) });
}

async function holding(records: TripRecord[], watched: Record<string, Stretch>): Promise<Database> {
  const { db } = await runtimes.open();
  const watches = Object.entries(watched).map(([feed, stretch]) => ({
    feed,
    stretch,
    date: '20260105',
    lineHashes: [7],
  }));
  await storeVisitBatches(db, 'city', [{ records, watches }], 0);
  return db;
}

const briefly = async (db: Database) =>
  (await loadTrips(db, { network: 'city' }, { limit: 10 })).map(
    ({ tripId, visits }) =>
      `${tripId}: ${visits.map((visit) => `${visit.stop} ${((visit.actualDeparture ?? 0) - T) / 60}`)}`,
  );

const STORED = [
  trip('across', { A: -20, B: 2, C: 20, D: 25 }),
  trip('earlier', { A: -50 }),
  trip('invented', { A: 30 }),
  trip('late', { A: 40 }),
];
const REBUILT = [trip('across', { D: 24 }), trip('late', { A: 35 }), trip('new', { A: 50 })];
const REPLACED = ['across: A -20,B 2,D 24', 'earlier: A -50', 'late: A 35', 'new: A 50'];
const [ALL, ARCHIVED]: [Stretch, Stretch] = [
  [T - HOUR, T + HOUR],
  [T, T + HOUR],
];

it('replaces the visits that the replay covers, and leaves those before it and at its edge', async () => {
  const [db, staging] = [await holding(STORED, { vehicles: ALL }), await holding(REBUILT, { vehicles: ARCHIVED })];
  await replaceVisits(staging, db, 'city', 0);
  expect(await briefly(db)).toEqual(REPLACED);
  await replaceVisits(staging, db, 'city', 0);
  expect(await briefly(db)).toEqual(REPLACED);
});

it('only adds where the archive lacks a feed that was watched', async () => {
  const db = await holding(STORED, { trips: ALL });
  await replaceVisits(await holding(REBUILT, { vehicles: ARCHIVED }), db, 'city', 0);
  expect(await briefly(db)).toEqual([
    'across: A -20,B 2,C 20,D 25',
    'earlier: A -50',
    'invented: A 30',
    'late: A 40',
    'new: A 50',
  ]);
  expect((await loadFeedRecords(db, 'city', '20260105', '20260105')).map(({ stretches }) => stretches)).toEqual([
    [ALL],
    [ARCHIVED],
  ]);
});

it('leaves each trip whole, old or new, when it is stopped after any transaction', async () => {
  const [db, staging] = [await holding(STORED, { vehicles: ALL }), await holding(REBUILT, { vehicles: ARCHIVED })];
  const whole = [...(await briefly(db)), ...REPLACED];
  const seen: string[][] = [];
  const transaction: Database['transaction'] = async (work) => {
    const result = await db.transaction(work);
    seen.push(await briefly(db));
    return result;
  };
  await replaceVisits(staging, { query: db.query.bind(db), transaction } as Database, 'city', 0);
  expect(seen.length).toBeGreaterThan(1);
  for (const trips of seen) {
    expect(whole).toEqual(expect.arrayContaining(trips));
    expect(trips.filter((text) => /^(across|earlier|late)/.test(text))).toHaveLength(3);
  }
});
