import { seededRandom } from '@linepulse/base';
import { tripKey } from '@linepulse/model';
import type { Candidate, Span, TripRecord } from '@linepulse/observing';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { aTripRecord, aVisit } from '@linepulse/tools/testing/visits';
import { expect, it } from 'vitest';
import { loadTrips, observedDays } from './read.ts';
import { storeTripRecords } from './write.ts';

const runtimes = useRuntimes();
const seed = Number(process.env.SEED ?? 1);

const UNPLANNED = { plannedArrival: null, plannedDeparture: null, timing: null };
const NO_TIMES = { actualArrival: null, actualDeparture: null, source: 'reported' } as const;

/** A word on a stop that was left so many seconds after eight. */
const left = (stop: string, sequence: number | null, source: Candidate['source'], seconds: number, more = {}) => {
  const time = T + seconds;
  const times = {
    actualArrival: time,
    actualDeparture: time,
    saidAt: time,
    noticedAt: sequence === null ? time : null,
  };
  return aVisit(stop, sequence, { ...UNPLANNED, ...times, source, ...more });
};
/** An estimate from positions, between two fixes so many seconds after eight. */
const between = (stop: string, sequence: number, seconds: number, after: number, by: number, more = {}) => {
  const span: Span = [T + after, T + by, Math.max(seconds - after, by - seconds)];
  return left(stop, sequence, 'position', seconds, {
    arrivalSpan: span,
    departureSpan: span,
    precision: span[2],
    ...more,
  });
};
const skip = (skipped: boolean, seconds: number) => left('B', 2, 'reported', seconds, { ...NO_TIMES, skipped });

function named(name: Partial<TripRecord>, ...visits: Candidate[]): TripRecord {
  const trip = aTripRecord('t1', { ...name, visits });
  return { ...trip, key: tripKey({ ...trip, serviceDate: trip.isDated ? trip.serviceDate : null }) };
}
const ofOneTrip = (...visits: Candidate[]) => visits.map((visit) => named({}, visit));
const [EIGHT, QUARTER_PAST] = [{ startTime: '08:00:00' }, { startTime: '08:15:00' }];

const CASES: { behaviour: string; records: TripRecord[]; trips: string[] }[] = [
  {
    behaviour: 'the best source wins, and within it the later word',
    records: ofOneTrip(left('B', 2, 'position', 5), left('B', 2, 'position', 9), left('B', 2, 'reported', 30)),
    trips: ['B position 9'],
  },
  {
    behaviour: 'a reported time stands between the two fixes, and not outside them',
    records: ofOneTrip(
      ...[between('A', 1, 15, 0, 30), left('A', 1, 'reported', 30), left('A', 1, 'prediction', 20)],
      ...[between('B', 2, 75, 60, 90), left('B', 2, 'reported', 91)],
      ...[between('C', 3, 135, 120, 150), left('C', 3, 'reported', 130), left('C', 3, 'event', 160)],
    ),
    trips: ['A reported 30, B position 75, C event 160'],
  },
  {
    behaviour: 'a departure that only a lesser source has is kept',
    records: ofOneTrip(
      ...[left('A', 1, 'event', 10, { actualDeparture: null }), between('A', 1, 15, 0, 30)],
      ...[
        between('B', 2, 75, 60, 90, { actualDeparture: null, departureSpan: undefined }),
        left('B', 2, 'prediction', 200),
      ],
      ...[left('C', 3, 'reported', 300), left('C', 3, 'reported', 290, { actualDeparture: null, saidAt: T + 400 })],
    ),
    trips: ['A position 15, B prediction 200, C reported 300'],
  },
  {
    behaviour: 'an estimate gives way to a stated time, and a time that runs backward is left out',
    records: ofOneTrip(
      ...[left('A', 1, 'reported', 25), between('B', 2, 15, 0, 30), left('C', 3, 'reported', 900)],
      ...[between('D', 4, 75, 60, 90), left('E', 5, 'reported', 200)],
    ),
    trips: ['A reported 25, B position 25, D position 75, E reported 200'],
  },
  {
    behaviour: 'driving past a skipped stop makes no visit',
    records: ofOneTrip(skip(true, 0), left('B', 2, 'position', 60), left('B', 2, 'event', 61)),
    trips: ['B skipped'],
  },
  {
    behaviour: 'a skip that is taken back hides nothing',
    records: ofOneTrip(skip(true, 0), skip(false, 70), left('B', 2, 'position', 60), left('B', 2, 'reported', 65)),
    trips: ['B position 60'],
  },
  {
    behaviour: 'an event overrules a skip if the vehicle stopped',
    records: ofOneTrip(skip(true, 0), left('B', 2, 'event', 60, { actualArrival: T + 40 })),
    trips: ['B event 60'],
  },
  {
    behaviour: 'calls named with and without a sequence meet, lap by lap',
    records: ofOneTrip(
      ...[left('A', 1, 'position', 0), left('A', 3, 'position', 300)],
      ...[left('A', null, 'reported', 10), left('B', null, 'prediction', 150), left('A', null, 'prediction', 310)],
    ),
    trips: ['A position 0, B prediction 150, A position 300'],
  },
  {
    behaviour: 'a call named by its sequence alone gets its stop from the other feed',
    records: ofOneTrip(left('B', 2, 'position', 0, { stop: null, station: null }), left('B', 2, 'reported', 10)),
    trips: ['B position 0'],
  },
  {
    behaviour: 'a change of platform makes no second visit',
    records: ofOneTrip(left('B', 2, 'reported', 0), left('B2', 2, 'reported', 10)),
    trips: ['B2 reported 10'],
  },
  {
    behaviour: 'names that leave out the start time, the date or the trip id meet',
    records: [
      named(EIGHT, left('A', 1, 'reported', 0)),
      named({}, left('A', 1, 'position', 5)),
      named({ isDated: false, serviceDate: '20260106' }, left('B', 2, 'position', 60)),
      named({ ...EIGHT, tripId: null }, left('B', 2, 'event', 65)),
    ],
    trips: ['A position 5, B event 65'],
  },
  {
    behaviour: 'a name that fits two trips joins neither',
    records: [named(EIGHT, left('A', 1, 'reported', 0)), named(QUARTER_PAST), named({}, left('A', 1, 'position', 5))],
    trips: ['A position 5', 'A reported 0', ''],
  },
];

it.each(CASES)(`in any order of writes, $behaviour (SEED=${seed})`, async ({ records, trips }) => {
  const { db } = await runtimes.open();
  const random = seededRandom(seed);
  const shuffled = () => [...records, ...records].sort(() => random() - 0.5);
  const orders = [records, records.toReversed(), shuffled(), shuffled()];
  await storeTripRecords(db, 'at once', records, 0);
  const atOnce = await loadTrips(db, { network: 'at once' }, { limit: 10 });
  const brief = atOnce.map(({ visits }) =>
    visits
      .map(
        ({ stop, source, actualDeparture: time }) => `${stop} ${time === null ? 'skipped' : `${source} ${time - T}`}`,
      )
      .join(', '),
  );
  expect(brief).toEqual(trips);

  for (const [index, order] of orders.entries()) {
    for (const record of order) await storeTripRecords(db, `order ${index}`, [record], 0);
    expect(await loadTrips(db, { network: `order ${index}` }, { limit: 10 })).toEqual(atOnce);
  }
});

it('gives a visit the precision of its deciding time, and the load that positions saw', async () => {
  const { db } = await runtimes.open();
  const load = { occupancy: 'STANDING_ROOM_ONLY', occupancyPercent: 85 };
  const words = [
    between('A', 1, 10, 0, 30, load),
    between('B', 2, 70, 60, 90),
    left('A', 1, 'event', 12, { precision: 0 }),
  ];
  for (const record of ofOneTrip(...words)) await storeTripRecords(db, 'city', [record], 0);
  expect(await db.query('SELECT source, precision, occupancy, occupancy_percent FROM stop_visits')).toEqual([
    { source: 'event', precision: 0, occupancy: 'STANDING_ROOM_ONLY', occupancy_percent: 85 },
    { source: 'position', precision: 20, occupancy: null, occupancy_percent: null },
  ]);
});

it('leaves a day’s revision alone when a write brings nothing new', async () => {
  const { db } = await runtimes.open();
  for (const seconds of [0, 9, 9, 0])
    await storeTripRecords(db, 'city', ofOneTrip(left('B', 2, 'position', seconds)), 0);
  expect(await observedDays(db, 'city')).toMatchObject([{ revision: 2 }]);
});

it('is not held up by ids that PostgreSQL cannot store', async () => {
  const { db } = await runtimes.open();
  const ids = ['nul\0', 'half\ud83d', '界'.repeat(1_000), 'a "b" {c}, \\ 🚋'];
  await storeTripRecords(
    db,
    'city',
    ids.map((id) => aTripRecord(id, { visits: [aVisit(id, 1)] })),
    0,
  );
  const trips = await loadTrips(db, { network: 'city' }, { limit: 10 });
  expect(trips.map(({ visits }) => visits[0]?.stop)).toEqual(['a "b" {c}, \\ 🚋', 'half\ufffd', 'nul\ufffd']);
});
