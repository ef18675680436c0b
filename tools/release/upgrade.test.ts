import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { RunningCommand } from '../testing/cli.ts';
import { query } from '../testing/embedded.ts';
import { type Deployment, openDeployment } from './deployment.ts';
import { KILLED, NETWORKS, type Network, OPEN_WINDOW, type Row, readPart } from './fixture.ts';
import {
  AREAS,
  catchUp,
  feedMessages,
  feedSnapshots,
  POSITIONS,
  QUALITY,
  replayWindows,
  VISITS,
  WINDOWS,
  windowLines,
} from './resume.ts';

/** A visit that today's code observes may be timed by other rules than the release's. */
const TOLERANCE_SECONDS = 30;
const PATIENTLY = { timeout: 20_000, interval: 250 };

const { caughtUp, final } = readPart('answers');
let deployment: Deployment;
let archiver: RunningCommand;

beforeAll(async () => {
  deployment = await openDeployment();
});
afterAll(() => deployment?.close());

const secondsOf = (time: unknown) => Date.parse(String(time)) / 1000;
const timeOfVisit = (visit: Row) => secondsOf(visit.actualDeparture ?? visit.actualArrival);

/** The release gave a position the delay of whichever poll came first. What it had not stored now goes by event time. */
function withoutRacingDelay(row: Row): Row {
  const { delay: _delay, ...rest } = row;
  return secondsOf(row.time) > KILLED.aggregator ? rest : row;
}

/** The release judged alerts by their feed's last snapshot. By the clock, each of its periods ended long ago. */
const hasNoPeriods = ({ activePeriods }: Row) => Array.isArray(activePeriods) && activePeriods.length === 0;

/** Rows may have gained fields, but none may be lost, added or altered. */
async function expectAnswers(network: Network, isWanted: (path: string) => boolean, answers = caughtUp) {
  const wanted = Object.entries(answers[network]).filter(([path]) => isWanted(path));
  expect(wanted.flatMap(([, rows]) => rows)).not.toEqual([]);
  for (const [path, released] of wanted) {
    const rows = path === 'alerts' ? released.filter(hasNoPeriods) : released;
    const isRacing = network === 'city' && (path === POSITIONS || path.endsWith('/trail'));
    expect(await deployment.list(network, path), path).toMatchObject(isRacing ? rows.map(withoutRacingDelay) : rows);
  }
}

/** @param endTime that of the last data; a visit just before it may still be waiting for more */
async function expectVisits(network: Network, released: Row[], endTime: number) {
  const nameOf = ({ tripKey, sequence, stop }: Row) => `${tripKey} ${sequence} ${stop}`;
  const rows = await deployment.list(network, VISITS);
  const visits = new Map(rows.map((visit) => [nameOf(visit), visit]));
  expect(visits.size).toBe(rows.length);
  const before = released.filter((visit) => timeOfVisit(visit) <= KILLED.aggregator - TOLERANCE_SECONDS);
  const after = released.filter((visit) => !before.includes(visit) && timeOfVisit(visit) < endTime - TOLERANCE_SECONDS);
  expect(Math.min(before.length, after.length)).toBeGreaterThan(0);
  expect(before.map((visit) => visits.get(nameOf(visit)))).toMatchObject(before);
  for (const visit of after) {
    const errorSeconds = Math.abs(timeOfVisit(visits.get(nameOf(visit)) ?? {}) - timeOfVisit(visit));
    expect(errorSeconds, nameOf(visit)).toBeLessThanOrEqual(TOLERANCE_SECONDS);
  }
}

/**
 * The city's line 1005 has `exact_times`. The release took its runs for under way while they waited at their first
 * stations, so these rows have fewer samples from the time that today's code reads the feed.
 */
const WITH_WAITING_RUNS = / (line 1005|station 1009000|station 1009800|network all) /;

/** @param readSince the start of the first window whose snapshots today's code has read */
function expectWindows(network: Network, rows: string[], released: string[], readSince: number) {
  const isAsReleased = (row: string) =>
    network !== 'city' || secondsOf(row.split(' ')[0]) < readSince || !WITH_WAITING_RUNS.test(row);
  expect(rows.filter(isAsReleased)).toEqual(released.filter(isAsReleased));
  const samplesBy = (dimension: string) =>
    rows.map((row) => row.split(' ')).reduce((sum, [, of, , count]) => sum + (of === dimension ? Number(count) : 0), 0);
  expect(samplesBy('network')).toBe(samplesBy('line'));
}

describe('what the release left when it was killed', () => {
  beforeAll(async () => {
    ({ archiver } = await catchUp(deployment));
  });

  describe.each(NETWORKS)('in the network %s', (network) => {
    it.each([
      { what: 'timetable', paths: ['lines', 'stops'] },
      { what: 'live state', paths: ['trips', 'vehicles', 'alerts'] },
      { what: 'positions', paths: [POSITIONS] },
      { what: 'feed quality', paths: [QUALITY] },
    ])('gives the same $what', ({ paths }) => expectAnswers(network, (path) => paths.includes(path)));

    it('gives the same trails', () => expectAnswers(network, (path) => path.endsWith('/trail')));

    it('still has the driving that area speeds are made from', async () => {
      const total = (areas: Row[] = []) => areas.reduce((sum, { seconds }) => sum + Number(seconds), 0);
      // The last legs count or not by their trip's status, and so by the order of the feeds.
      expect(total(await deployment.list(network, AREAS)) / total(caughtUp[network][AREAS])).toBeCloseTo(1, 1);
    });

    it('has every visit', () =>
      expectVisits(network, caughtUp[network][VISITS] ?? [], network === 'city' ? KILLED.fetcher : KILLED.subscriber));

    it('brings a consumer with an old cursor up to date, without a reset', async () => {
      const resumed = await deployment.follow(network, readPart('consumers')[network]);
      expect(resumed.kinds).toContain('changed');
      expect(resumed.kinds).not.toContain('reset');
      const { held } = await deployment.follow(network);
      expect(Object.keys(resumed.held).sort()).toEqual(Object.keys(held).sort());
      expect(held).toMatchObject(resumed.held);
    });
  });
});

describe('once the feeds have gone on', () => {
  const replays = new Map<Network, Promise<Row[]>>();

  beforeAll(async () => {
    await feedSnapshots(deployment);
    // It writes what waits as it stops.
    await archiver.stop();
    // These run while the dead subscriber's lease lapses.
    for (const network of NETWORKS) replays.set(network, replayWindows(deployment, network));
    await Promise.all([feedMessages(deployment), Promise.allSettled(replays.values())]);
  });

  describe.each(NETWORKS)('the network %s', (network) => {
    const windows = windowLines(WINDOWS.flatMap((path) => final[network][path] ?? []));

    it('has the windows of a run that was never killed', async () => {
      const answers = await Promise.all(WINDOWS.map((path) => deployment.list(network, path)));
      const answered = windowLines(answers.flat());
      expectWindows(network, answered, windows, OPEN_WINDOW.start);
      const sql = `SELECT to_char(start AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS start,
          dimension, id, count, mean, p50, p90, min, max
        FROM delay_windows WHERE network = '${network}' AND tier = 'window' AND start < '2026-01-05T08:05Z'`;
      const stored = async () => windowLines(await query(deployment.databaseUrl, sql));
      await expect.poll(stored, PATIENTLY).toEqual(answered);
    });

    it('has added the later positions', () => expectAnswers(network, (path) => path === POSITIONS, final));

    it('has added the later visits', () =>
      expectVisits(network, final[network][VISITS] ?? [], network === 'city' ? OPEN_WINDOW.end : KILLED.subscriber));

    it('replays its archive, old and new, to the same windows', async () => {
      expectWindows(network, windowLines((await replays.get(network)) ?? []), windows, 0);
    });
  });
});
