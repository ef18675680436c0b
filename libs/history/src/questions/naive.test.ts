import { at, range } from '@linepulse/base';
import { addDays, gtfsTime, HOUR, isoDate, isoTime, OCCUPANCIES, type Occupancy } from '@linepulse/model';
import { storeTripRecords } from '@linepulse/statistics/visits';
import { seenTrip, timeOn, watched } from '@linepulse/tools/testing/history';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { History } from '../history.ts';
import { STRETCH_KINDS } from '../measuring/running-times.ts';
import { crowdingRows } from './crowding.ts';
import { headwayRows } from './headways.ts';
import { punctualityRows, STOP_CHOICES } from './punctuality.ts';
import { runningTimeRows } from './running-times.ts';
import { DAY_KINDS, type Facet, type Selection } from './selection.ts';
import { tripsNotRun } from './trips-not-run.ts';

const seed = Number(process.env.SEED ?? 1);
const runtimes = useRuntimes();

/** Over the end of a week and of a month. The last is today, and has no trip left to run. */
const DAYS = [
  { date: '20260130', dayKind: 'weekday', week: '2026-01-26', month: '2026-01' },
  { date: '20260131', dayKind: 'saturday', week: '2026-01-26', month: '2026-01' },
  { date: '20260201', dayKind: 'sunday', week: '2026-01-26', month: '2026-02' },
  { date: '20260202', dayKind: 'holiday', week: '2026-02-02', month: '2026-02' },
  { date: '20260203', dayKind: 'weekday', week: '2026-02-02', month: '2026-02' },
];
const [HEADWAY, HOP] = [1_200, 900];
const TIMEPOINTS = [0, 2, 4];
/** The second is a loop, so that one trip comes twice to a station. */
const ROUTES = [
  { line: 'r1', direction: 0, stops: [...'ABCDE'] },
  { line: 'r1', direction: 1, stops: [...'EDCBA'] },
  { line: 'r2', direction: 0, stops: [...'CFGHC'] },
];
const PLAN = ROUTES.flatMap((route, index) =>
  range(8).map((run) => ({ ...route, id: `t${index}-${run}`, run, start: 7 * HOUR + run * HEADWAY })),
);

const timetable = await timetableFrom({
  trips: PLAN.map(({ id, line, direction }) => ({ trip_id: id, route_id: line, direction_id: direction })),
  stop_times: PLAN.flatMap(({ id, stops, start }) =>
    stops.map((stop_id, call) => {
      const time = gtfsTime(start + call * HOP);
      const timepoint = Number(TIMEPOINTS.includes(call));
      return { trip_id: id, stop_id, stop_sequence: call + 1, arrival_time: time, departure_time: time, timepoint };
    }),
  ),
  stops: [...'ABCDEFGH'].map((stop_id, index) => ({ stop_id, stop_lat: 60 + index / 100, stop_lon: 25 })),
});

// Delays keep within a headway and a hop, so that no trip overtakes or runs backward.
const fates = fc.sample(
  fc.record({
    fate: fc.constantFrom('ran', 'ran', 'ran', 'ran', 'ran', 'cancelled', 'never-seen'),
    calls: fc.array(
      fc.record({
        isSeen: fc.nat(9).map((draw) => draw !== 3),
        delay: fc.constantFrom(-200, -61, -60, 0, 7, 45, 133, 300, 301, 600),
        dwell: fc.nat(40),
        occupancy: fc.constantFrom<Occupancy | null>(null, ...OCCUPANCIES),
        occupancyPercent: fc.option(fc.nat(130), { freq: 2 }),
      }),
      { minLength: 5, maxLength: 5 },
    ),
  }),
  { seed, numRuns: DAYS.length * PLAN.length },
);

const TRIPS = DAYS.flatMap((day) => PLAN.map((plan) => ({ ...day, ...plan }))).map((trip, index) => {
  const { fate, calls } = at(fates, index);
  const { date, line, direction, dayKind, week, month } = trip;
  const visits = calls.map((drawn, call) => {
    const planned = trip.start + call * HOP;
    const isLast = call === 4;
    const time = planned + drawn.delay;
    const place = { line, direction, dayKind, week, month, day: isoDate(date), station: at(trip.stops, call) };
    // The third call is always seen, so that a trip that ran is an observed one.
    const isSeen = fate === 'ran' && (drawn.isSeen || call === 2);
    return {
      ...drawn,
      ...place,
      index,
      fate,
      call,
      isLast,
      isSeen,
      planned,
      time,
      arrival: isLast ? time : time - drawn.dwell,
    };
  });
  return { ...trip, fate, visits };
});
const VISITS = TRIPS.flatMap(({ visits }) => visits);
type Visit = (typeof VISITS)[number];

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const share = (part: number, whole: number, decimals = 4) =>
  whole === 0 ? null : Math.round((part / whole) * 10 ** decimals) / 10 ** decimals + 0;
const mean = (values: number[]) => share(sum(values), values.length, 1);

/** Every item that the filters let through, by the facets of its row. */
function grouped<Item extends Visit>(
  items: Item[],
  { by, only }: Selection,
  timeOf: (item: Item) => number,
  more = (_: Item) => '',
) {
  const groups = new Map<string, Item[]>(by.length === 0 ? [['[]', []]] : []);
  for (const item of items) {
    const facets: Record<string, unknown> = { ...item, hour: Math.floor(timeOf(item) / HOUR) };
    if (Object.entries(only).some(([name, values]) => values && ![...values].some((value) => value === facets[name])))
      continue;
    const key = JSON.stringify(by.map((name) => facets[name])) + more(item);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups];
}

function expectRows<Item>(
  rows: object[],
  by: readonly Facet[],
  groups: [string, Item[]][],
  figuresOf: (items: Item[]) => object,
) {
  const keyOf = (row: Record<string, unknown>) => JSON.stringify(by.map((name) => row[name])) + (row.nextStation ?? '');
  expect(rows).toHaveLength(groups.length);
  expect(Object.fromEntries(rows.map((row) => [keyOf({ ...row }), row]))).toMatchObject(
    Object.fromEntries(groups.map(([key, items]) => [key, items.length > 0 ? figuresOf(items) : {}])),
  );
}

const someOf = <Value>(values: Value[]) =>
  fc.option(
    fc.subarray(values, { minLength: 1 }).map((some) => new Set(some)),
    { nil: undefined, freq: 2 },
  );

const questions = fc.record({
  by: fc.subarray<Facet>(['line', 'direction', 'station', 'hour', 'day', 'dayKind', 'week', 'month'], { maxLength: 3 }),
  only: fc.record({
    line: someOf(['r1', 'r2']),
    direction: someOf([0, 1]),
    station: someOf([...'ABCE']),
    hour: someOf([7, 8, 9, 10]),
    dayKind: someOf([...DAY_KINDS]),
  }),
  earlySeconds: fc.constantFrom(0, 60, 61),
  lateSeconds: fc.constantFrom(0, 133, 300),
  stops: fc.constantFrom(...STOP_CHOICES),
  between: fc.constantFrom(...STRETCH_KINDS),
  percentile: fc.constantFrom(1, 50, 85, 97.5, 100),
});

async function storedHistory() {
  const runtime = await runtimes.open({ clock: () => timeOn('20:00', '20260203') * 1000 });
  await runtime.timetables.adopt('city', timetable);
  const history = () => History.open(runtime, { id: 'city', holidays: ['20260202'] });
  const period = await (await history()).period({ from: '2026-01-30', to: '2026-02-03' });
  for (const { date } of DAYS)
    await watched(runtime, timeOn('00:00', date), timeOn('00:00', addDays(date, 1)) - 1, 'trips', ['r1', 'r2']);
  // In three writes with a question after each, so that today's file is built up from the ones before.
  for (const calls of [1, 3, 5]) {
    const records = TRIPS.filter(({ fate }) => fate !== 'never-seen').map(({ id, date, fate, visits }) => {
      const seen = visits.filter(({ isSeen, call }) => isSeen && call < calls);
      const record = seenTrip(
        timetable,
        id,
        visits.map(({ station, arrival, time }) => `${station} ${gtfsTime(arrival)} ${gtfsTime(time)}`).join(),
        { serviceDate: date, status: fate === 'cancelled' ? 'cancelled' : 'listed' },
      );
      const loaded = seen.map(({ call, occupancy, occupancyPercent }) => ({
        ...at(record.visits, call),
        occupancy,
        occupancyPercent,
      }));
      return { ...record, visits: loaded };
    });
    await storeTripRecords(runtime.db, 'city', records, 0);
    await headwayRows(await history(), await (await history()).period({ date: '2026-02-03' }), { by: [], only: {} });
  }
  return [await history(), period] as const;
}

const HEADWAYS = VISITS.filter(({ isSeen, isLast }) => isSeen && !isLast).flatMap((visit) => {
  const { run } = at(TRIPS, visit.index);
  const earlier = range(run).map((back) => at(at(TRIPS, visit.index - back - 1).visits, visit.call));
  const cancelledBetween = earlier.findIndex(({ fate }) => fate !== 'cancelled');
  const before = earlier[cancelledBetween];
  return before?.isSeen ? { ...visit, seconds: visit.time - before.time } : [];
});

const RUNS = Object.fromEntries(
  Object.entries({ stops: range(5), timepoints: TIMEPOINTS, ends: [0, 4] }).map(([kind, calls]) => [
    kind,
    TRIPS.flatMap(({ visits }) =>
      calls.slice(1).flatMap((call, index) => {
        const [from, to] = [at(visits, at(calls, index)), at(visits, call)];
        return from.isSeen && to.isSeen ? { ...from, to, seconds: to.arrival - from.time } : [];
      }),
    ),
  ]),
);

it(`gives each figure as a naive calculation does (SEED=${seed})`, { timeout: 120_000 }, async () => {
  const stored = await storedHistory();
  const property = fc.asyncProperty(questions, async ({ by, only, between, percentile, ...standard }) => {
    const selection = { by, only };
    const counted = VISITS.filter(({ call }) => standard.stops === 'all' || TIMEPOINTS.includes(call));
    expectRows(
      await punctualityRows(...stored, selection, standard),
      by,
      grouped(counted, selection, ({ planned }) => planned),
      (all) => {
        const seen = all.filter(({ isSeen }) => isSeen);
        const early = seen.filter(({ delay, isLast }) => !isLast && delay < -standard.earlySeconds).length;
        const late = seen.filter(({ delay }) => delay > standard.lateSeconds).length;
        const cancelled = all.filter(({ fate }) => fate === 'cancelled').length;
        const trips = (wanted?: string) =>
          new Set(all.filter(({ fate }) => fate === (wanted ?? fate)).map(({ index }) => index)).size;
        return {
          ...{ early, late, cancelled, onTime: seen.length - early - late, observed: seen.length, planned: all.length },
          missed: all.length - seen.length - cancelled,
          onTimeShare: share(seen.length - early - late, seen.length),
          earlyShare: share(early, seen.length),
          lateShare: share(late, seen.length),
          meanDelay: mean(seen.map(({ delay }) => delay)),
          completeness: share(seen.length, all.length),
          ...{
            tripsPlanned: trips(),
            tripsObserved: trips('ran'),
            tripsCancelled: trips('cancelled'),
            tripsNeverSeen: trips('never-seen'),
          },
        };
      },
    );

    expectRows(
      await headwayRows(...stored, selection),
      by,
      grouped(HEADWAYS, selection, ({ time }) => time),
      (all) => {
        const seconds = all.map((headway) => headway.seconds);
        const wait = sum(seconds.map((each) => each ** 2)) / (2 * sum(seconds));
        const gapped = seconds.filter((each) => each > 1.5 * HEADWAY).length;
        return {
          ...{ count: all.length, meanHeadway: mean(seconds), plannedHeadway: HEADWAY, plannedWait: HEADWAY / 2 },
          bunched: seconds.filter((each) => each < HEADWAY / 4).length,
          ...{
            gapped,
            gappedShare: share(gapped, all.length),
            meanWait: share(wait, 1, 1),
            excessWait: share(wait - HEADWAY / 2, 1, 1),
          },
        };
      },
    );

    const stretches = { only, by: [...new Set(['line', 'direction', 'station', ...by] as const)] };
    const runs = grouped(
      RUNS[between] ?? [],
      stretches,
      ({ time }) => time,
      ({ to }) => to.station,
    );
    expectRows(await runningTimeRows(...stored, selection, { between, percentile }), stretches.by, runs, (all) => {
      const seconds = all.map((run) => run.seconds).sort((a, b) => a - b);
      const rank = (percent: number) => seconds[Math.ceil((percent * all.length) / 100) - 1];
      const planned = all.map((run) => run.to.planned - run.planned);
      return {
        ...{ count: all.length, mean: mean(seconds), planned: mean(planned), p50: rank(50), p90: rank(90) },
        ...{ percentileTime: rank(percentile), suggested: all.length >= 10 ? rank(percentile) : null },
        lost: mean(all.map(({ to, delay }) => to.delay - delay)),
        excess: share(sum(seconds) - sum(planned), all.length, 1),
      };
    });

    const loaded = VISITS.filter(
      ({ isSeen, occupancy, occupancyPercent }) =>
        isSeen && (occupancyPercent !== null || (occupancy ?? 'NO_DATA_AVAILABLE') !== 'NO_DATA_AVAILABLE'),
    );
    expectRows(
      await crowdingRows(...stored, selection),
      by,
      grouped(loaded, selection, ({ time }) => time),
      (all) => {
        const between = (first: number, end: number) =>
          all.filter(({ occupancy }) => OCCUPANCIES.slice(first, end).some((each) => each === occupancy)).length;
        return {
          ...{ visits: all.length, empty: between(0, 1), standingRoomOnly: between(3, 4), full: between(5, 6) },
          crowdedShare: share(between(3, 7), between(0, 7)),
          meanPercent: mean(all.flatMap(({ occupancyPercent }) => occupancyPercent ?? [])),
        };
      },
    );

    const notRun = VISITS.filter(({ fate, call }) => fate !== 'ran' && TIMEPOINTS.includes(call));
    const trips = grouped(notRun, { by: [], only }, ({ planned }) => planned).flatMap(([, all]) =>
      all.map(({ index }) => at(TRIPS, index)),
    );
    expect(
      (await tripsNotRun(...stored, only))
        .map((trip) => `${trip.serviceDate} ${trip.tripId} ${trip.plannedStart} ${trip.reason}`)
        .sort(),
    ).toEqual(
      [...new Set(trips)]
        .map(({ date, id, start, fate }) => `${date} ${id} ${isoTime(timeOn('00:00', date) + start)} ${fate}`)
        .sort(),
    );
  });
  await fc.assert(property, { seed, numRuns: 40, endOnFailure: true });
});
