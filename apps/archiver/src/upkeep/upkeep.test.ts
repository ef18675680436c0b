import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range, seededRandom } from '@linepulse/base';
import { DAY, HOUR, localDay } from '@linepulse/model';
import { type Runtime, readStorageFact } from '@linepulse/pipeline';
import { packPositions, readPositions, storePositions } from '@linepulse/statistics/positions';
import { storeTripRecords } from '@linepulse/statistics/visits';
import {
  type FeedWindow,
  feedWindowsOf,
  listSpans,
  type Run,
  rowsOf,
  storedWindowRows,
  storeWindow,
} from '@linepulse/statistics/windows';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { aTripRecord, aVisit } from '@linepulse/tools/testing/visits';
import { describe, expect, it } from 'vitest';
import { Archive } from '../files/archive.ts';
import { createUpkeep } from '../index.ts';
import { dataDirBytes } from './disk-cap.ts';

const runtimes = useRuntimes();
const EVERYTHING = { network: 'city', from: 0, to: 2 * T };

async function open() {
  let nowMs = Date.UTC(2027, 0, 1);
  const runtime = await runtimes.open({ clock: () => nowMs, embedded: { redis: false, database: true } });
  const keepUp = createUpkeep(runtime);
  return {
    runtime,
    keepUpAfter(seconds: number) {
      nowMs += seconds * 1000;
      return keepUp();
    },
    store: (window: FeedWindow, timeZone = 'UTC') =>
      storeWindow(runtime.db, window, { network: 'city', timeZone, nowMs }),
    tiers: async () => [...new Set((await listSpans(runtime.db, EVERYTHING)).map(({ tier }) => tier))].sort(),
    async rows(rowOf: (time: number) => number) {
      const rows = [];
      for await (const batch of storedWindowRows(runtime.db, EVERYTHING, rowOf)) rows.push(...batch);
      return rows;
    },
  };
}

function windowAt(start: number, stations: number, snapshots = 10): FeedWindow {
  const random = seededRandom(start + snapshots);
  const runs = range(stations).map(
    (stop): Run => [
      `t${stop}`,
      `r${stop % 3}`,
      `s${stop}`,
      Math.floor(random() * 600) - 60,
      1 + Math.floor(random() * 9),
    ],
  );
  return feedWindowsOf([{ feed: 'trips', start, seconds: 300, snapshots, partial: false, runs }])[0] as FeedWindow;
}

describe('roll-ups', () => {
  // Midnight in Adelaide is at half past an hour, so it cuts an hourly roll-up in two.
  it.each(['UTC', 'Australia/Adelaide'])(
    'give the same local days in %s after windows and hours have expired',
    async (zone) => {
      const { store, keepUpAfter, rows, tiers } = await open();
      const midnight = localDay(T, zone).to;
      const windows = range(24).map((number) => windowAt(midnight - HOUR + number * 300, number % 5 === 0 ? 700 : 20));
      for (const window of windows) await store(window, zone);
      const dayOf = (time: number) => localDay(time, zone).from;
      const expected = rowsOf(windows, dayOf);

      const stages = [
        { after: 0, kept: ['window'] },
        { after: HOUR, kept: ['day', 'hour', 'window'] },
        { after: 30 * DAY, kept: ['day', 'hour'] },
        { after: 400 * DAY, kept: ['day'] },
      ];
      for (const { after, kept } of stages) {
        await keepUpAfter(after);
        expect(await tiers()).toEqual(kept);
        expect(await rows(dayOf)).toEqual(expected);
      }
    },
  );

  it('take in a window that is replaced after they were made', async () => {
    const { store, keepUpAfter, rows } = await open();
    const [other, better] = [windowAt(T, 5), windowAt(T + 300, 5, 20)];
    for (const window of [other, windowAt(T + 300, 5)]) await store(window);
    await keepUpAfter(HOUR);
    await store(better);
    expect(await rows(() => T)).toEqual(rowsOf([other, better], () => T));
    await keepUpAfter(40 * DAY);
    expect(await rows(() => T)).toEqual(rowsOf([other, better], () => T));
  });

  it('are not made worse by one window that comes back after the others have expired', async () => {
    const { store, keepUpAfter, rows } = await open();
    const windows = [windowAt(T, 5), windowAt(T + 300, 5)];
    for (const window of windows) await store(window);
    await keepUpAfter(40 * DAY);
    await store(windowAt(T, 5));
    await keepUpAfter(HOUR);
    expect(await rows(() => T)).toEqual(rowsOf(windows, () => T));
  });
});

describe('positions', () => {
  /** Three hours of a vehicle's positions, each written as it came. */
  async function threeHours() {
    const opened = await open();
    const { db, clock } = opened.runtime;
    const unknown = { line: null, tripKey: null, speed: null, bearing: null, delay: null };
    const fix = { feed: 'trips', vehicle: 'v9', lat: 60, lon: 24, occupancy: null, occupancyPercent: null, ...unknown };
    const store = (time: number) => storePositions(db, 'city', packPositions([{ time, ...fix }]), clock());
    for (const hour of range(3)) {
      for (const time of [T + hour * HOUR, T + hour * HOUR + 600]) {
        await store(time);
        await opened.keepUpAfter(HOUR / 2);
      }
    }
    async function firstKept() {
      for await (const [first] of readPositions(db, EVERYTHING)) if (first) return first.time - T;
      return null;
    }
    return { ...opened, store, firstKept };
  }

  it('go a day after they were written', async () => {
    const { keepUpAfter, firstKept } = await threeHours();
    await keepUpAfter(20 * HOUR);
    expect(await firstKept()).toBe(0);
    await keepUpAfter(4 * HOUR);
    expect(await firstKept()).toBeNull();
  });

  it('go sooner when an embedded database fills the data directory, but for the hour under way', async () => {
    const { runtime, keepUpAfter, store, firstKept } = await threeHours();
    await store(T + 3 * HOUR);
    writeFileSync(join(runtime.dataDir, 'database'), randomBytes(950));
    runtime.config.retention.diskBytes = 1_000;
    await keepUpAfter(0);
    expect(await firstKept()).toBe(3 * HOUR);
  });
});

describe('the archive', () => {
  async function archiveOf(days: number) {
    const { runtime, keepUpAfter } = await open();
    const archive = Archive.of(runtime.dataDir, 'city');
    const settings = { feeds: ['trips'], timeZone: null, ...runtime.config.pipeline };
    for (const day of range(days)) {
      const body = {
        id: `${day + 1}-0`,
        feed: 'trips',
        time: day,
        receivedAtMs: 0,
        timetableIds: [],
        gzipped: randomBytes(100_000),
      };
      await archive.addSegment({ settings, entries: [{ ...body, format: 'gtfs-realtime' }] }, runtime.clock());
      await keepUpAfter(DAY);
    }
    return { runtime, keepUpAfter, daysKept: async () => (await archive.segmentFiles()).map(({ from }) => from) };
  }

  it('keeps seven days, counted from when they were written', async () => {
    expect(await (await archiveOf(9)).daysKept()).toEqual([2, 3, 4, 5, 6, 7, 8]);
  });

  it('loses its oldest first when the data directory nears its cap', async () => {
    const { runtime, keepUpAfter, daysKept } = await archiveOf(5);
    runtime.config.retention.diskBytes = 350_000;
    await keepUpAfter(1);
    expect(await daysKept()).toEqual([2, 3, 4]);
    expect(await dataDirBytes(runtime.dataDir)).toBeLessThan(350_000);
  });
});

/** Gives a network a position, a visit, a window and a body in the archive. */
async function storeOneOfEach({ db, clock, config, dataDir }: Runtime, network: string): Promise<void> {
  const unknown = { line: null, tripKey: null, speed: null, bearing: null, delay: null, occupancy: null };
  const fix = { time: T, feed: 'trips', vehicle: 'v9', lat: 60, lon: 24, occupancyPercent: null, ...unknown };
  await storePositions(db, network, packPositions([fix]), clock());
  await storeTripRecords(db, network, [aTripRecord('t1', { visits: [aVisit('s1', 1)] })], clock());
  await storeWindow(db, windowAt(T, 5), { network, timeZone: 'UTC', nowMs: clock() });
  const body = { id: '1-0', feed: 'trips', format: 'gtfs-realtime', time: T, receivedAtMs: 0, timetableIds: [] };
  const settings = { feeds: ['trips'], timeZone: null, ...config.pipeline };
  await Archive.of(dataDir, network).addSegment({ settings, entries: [{ ...body, gzipped: randomBytes(9) }] }, clock());
}

async function keptOf({ db, dataDir }: Runtime, network: string): Promise<string[]> {
  const rows = await db.query<{ kind: string }>(
    `SELECT 'positions' AS kind FROM settled_positions WHERE network = $1
     UNION SELECT 'visits' FROM observed_trips WHERE network = $1
     UNION SELECT 'windows' FROM window_spans WHERE network = $1 AND tier = 'window' ORDER BY 1`,
    [network],
  );
  const hasBodies = (await Archive.of(dataDir, network).segmentFiles()).length > 0;
  return [...(hasBodies ? ['bodies'] : []), ...rows.map(({ kind }) => kind)];
}

it("expires each network by its own installation's setting, also once it has left the config", async () => {
  let nowMs = Date.UTC(2027, 0, 1);
  const brief = await runtimes.open({ clock: () => nowMs });
  const retention = { positionsSeconds: HOUR, archiveSeconds: HOUR, windowsSeconds: HOUR, visitsSeconds: HOUR };
  Object.assign(brief.config.retention, retention);
  const config = testConfig([testNetwork({ id: 'town' })]);
  const usual = await runtimes.open({ ...brief.options, redisPrefix: `${brief.options.redisPrefix}-town`, config });
  for (const network of ['city', 'town', 'stranger']) await storeOneOfEach(brief, network);
  for (const runtime of [brief, usual]) await createUpkeep(runtime)();
  const ALL = ['bodies', 'positions', 'visits', 'windows'];

  brief.config.networks = [];
  nowMs += 3 * HOUR * 1000;
  await createUpkeep(brief)();
  expect([await keptOf(brief, 'city'), await keptOf(brief, 'town')]).toEqual([[], ALL]);
  nowMs += 8 * DAY * 1000;
  await createUpkeep(usual)();
  expect([await keptOf(brief, 'town'), await keptOf(brief, 'stranger')]).toEqual([['visits', 'windows'], ALL]);
});

it('warns long before the cap, and passes it rather than delete visits or windows', async () => {
  const { runtime, keepUpAfter } = await open();
  const cap = () => readStorageFact(runtime.broker, 'cap');
  runtime.config.retention.positionsSeconds = 30 * DAY;
  await storeOneOfEach(runtime, 'city');
  writeFileSync(join(runtime.dataDir, 'database'), randomBytes(75_000));
  await keepUpAfter(3 * DAY);
  expect(await cap()).toBeNull();
  runtime.config.retention.diskBytes = 100_000;
  await keepUpAfter(0);
  expect([(await cap())?.state, (await keptOf(runtime, 'city')).length]).toEqual(['near', 4]);
  runtime.config.retention.diskBytes = 50_000;
  await keepUpAfter(0);
  expect([(await cap())?.state, await keptOf(runtime, 'city')]).toEqual(['passed', ['visits', 'windows']]);
});
