import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { aTripRecord, aVisit } from '@linepulse/tools/testing/visits';
import { expect, it } from 'vitest';
import { loadTrips, observedDays } from './read.ts';
import { deleteObservedDay, storeTripRecords } from './write.ts';

const runtimes = useRuntimes();
const [CITY, ALL] = [{ network: 'city' }, { limit: 100 }];

it('gives back a visit as it was stored, in code and in SQL', async () => {
  const { db } = await runtimes.open();
  const details = {
    station: 'hub',
    actualDeparture: T + 40,
    timing: 'approximate',
    isLast: true,
    vehicleId: 'v9',
  } as const;
  const { saidAt, noticedAt, ...visit } = aVisit('s3', 4_000_000_000, { ...details, source: 'reported' });
  await storeTripRecords(db, 'city', [aTripRecord('t1', { visits: [{ ...visit, saidAt, noticedAt }] })], 0);

  expect(await loadTrips(db, CITY, ALL)).toMatchObject([{ tripId: 't1', serviceDate: '20260105', visits: [visit] }]);
  expect(await db.query('SELECT * FROM observed_visits')).toMatchObject([
    {
      ...{ stop: 's3', station: 'hub', sequence: '4000000000', source: 'reported', timing: 'approximate' },
      ...{ actual_departure: new Date('2026-01-05T08:00:40Z'), is_first: false, is_last: true, vehicle_id: 'v9' },
    },
  ]);
});

it('reads by date and line, a page at a time', async () => {
  const { db } = await runtimes.open();
  const others = [aTripRecord('t0', { line: 'r8' }), aTripRecord('t4', { serviceDate: '20260106' })];
  await storeTripRecords(db, 'city', [...['t3', 't1', 't2'].map((id) => aTripRecord(id)), ...others], 0);
  const filter = { ...CITY, fromDate: '20260105', toDate: '20260105', line: 'r7' };

  const first = await loadTrips(db, filter, { limit: 2 });
  expect(first).toMatchObject([{ tripId: 't1' }, { tripId: 't2' }]);
  expect(await loadTrips(db, filter, { after: first[1], limit: 2 })).toMatchObject([{ tripId: 't3' }]);
});

it('deletes days by when they were written, not by their date', async () => {
  const { db } = await runtimes.open();
  await storeTripRecords(db, 'city', [aTripRecord('t1', { serviceDate: '20260106' })], 1_000);
  await storeTripRecords(db, 'city', [aTripRecord('t1', { serviceDate: '20260105' })], 3_000);

  expect([await deleteObservedDay(db, 2_000, ['city']), await deleteObservedDay(db, 2_000, ['city'])]).toEqual([
    true,
    false,
  ]);
  expect(await loadTrips(db, CITY, ALL)).toMatchObject([{ serviceDate: '20260105' }]);
  expect(await observedDays(db, 'city')).toMatchObject([{ serviceDate: '20260105', revision: 1 }]);
});
