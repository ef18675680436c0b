import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type {
  Accuracy,
  Crowding,
  Departure,
  Punctuality,
  RunningTime,
  Stop,
  TripNotRun,
  TripStop,
  Vehicle,
} from '@linepulse/api/answers';
import { at, range } from '@linepulse/base';
import { type CityServer, serveCity } from '@linepulse/cli';
import { DAY, MINUTE } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { type RunningCommand, runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { launchBrowser, openPage, PHONE, untilSettled } from '@linepulse/tools/web/browser';
import { downloadCsv, PATIENTLY, regionOf, textIn } from '@linepulse/tools/web/checks/site';
import { getAnswer } from '@linepulse/tools/web/up';
import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { formatCount, formatDelay, formatDuration, formatShare, formatSpeed } from './format/quantities.ts';

const FIRST_MORNING = Date.parse('2025-03-03T06:00:00Z') / 1000;
const POLLS = 75;
const DATES = 'from=2025-03-04&to=2025-03-04';

/** Line 20 is slow on the second of two mornings, and the city still runs now, whatever the hour. */
const city = createCity({
  lines: 3,
  quietNights: false,
  slowdowns: [{ line: '20', share: 2, stops: [3, 8], fromDate: '20250304' }],
});

describe('the pages that answer a question, in Chromium', { timeout: 240_000 }, () => {
  let [cwd, url] = ['', ''];
  let publisher: CityServer;
  let up: RunningCommand;
  let browser: Browser;

  const list = async <Row>(path: string) =>
    (await getAnswer<{ data: Row[] }>(new URL(`/api/v1/networks/alder/${path}`, url).href)).data;

  async function newPage(options?: BrowserContextOptions) {
    const page = await openPage(browser, {
      viewport: { width: 1_000, height: 700 },
      reducedMotion: 'reduce',
      ...options,
    });
    onTestFinished(() => page.context().close());
    return page;
  }

  async function visit(page: Page, path: string) {
    await page.goto(new URL(`/networks/alder/${path}`, url).href);
    await untilSettled(page);
    return page;
  }

  async function expectAccessible(page: Page) {
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
    const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  }

  /** The figures of each row of a card's tables. */
  const figuresIn = (card: Locator) =>
    card
      .locator('tbody tr')
      .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll('.number')].map((cell) => cell.textContent)));

  /** The API's answer moves on, so both are read until they meet. */
  const expectTimes = (shown: Locator, calls: () => Promise<Pick<Departure, 'expectedTime' | 'plannedTime'>[]>) =>
    expect
      .poll(async () => {
        const times = await shown.locator('time').evaluateAll((all) => all.map((one) => one.getAttribute('datetime')));
        const expected = (await calls()).map(({ expectedTime, plannedTime }) => expectedTime ?? plannedTime);
        return times.length > 0 && String(times) === String(expected);
      }, PATIENTLY)
      .toBe(true);

  async function aVehicle() {
    const running = async () => (await list<Vehicle>('vehicles')).filter(({ tripKey, stop }) => tripKey && stop);
    await expect.poll(async () => (await running()).length, PATIENTLY).toBeGreaterThan(0);
    return at(await running(), 0);
  }

  beforeAll(async () => {
    cwd = await mkdtemp(join(tmpdir(), 'linepulse-questions-'));
    for (const feed of ['tripUpdates', 'vehiclePositions'] as const) {
      await mkdir(join(cwd, 'past', feed), { recursive: true });
      for (const time of [0, DAY].flatMap((day) =>
        range(POLLS).map((poll) => FIRST_MORNING + day + poll * 2 * MINUTE),
      )) {
        await writeFile(join(cwd, 'past', feed, `${time}.pb`), city[feed](time));
      }
    }
    await writeFile(join(cwd, 'past.zip'), city.timetableZip(2025));
    publisher = await serveCity({ city, clock: Date.now });
    const { gtfs, tripUpdates, vehiclePositions } = publisher.urls;
    const feeds = {
      trips: { url: tripUpdates, interval: '20s' },
      positions: { url: vehiclePositions, interval: '20s' },
    };
    const config = { networks: { alder: { gtfs, feeds } }, server: { basemap: 'off' } };
    await writeFile(join(cwd, 'linepulse.yaml'), stringify(config));
    up = startLinepulse(['up', '--port', '0'], { cwd });
    [, url = ''] = await up.prints(/running at (\S+)/);
    const imported = await runLinepulse(['import', 'past', '--gtfs', 'past.zip', '--threads', '1'], { cwd });
    expect(imported.code, imported.stderr).toBe(0);
    browser = await launchBrowser();
  }, 240_000);

  afterAll(async () => {
    await browser?.close();
    await up?.stop();
    await publisher?.close();
    await rm(cwd, { recursive: true, force: true });
  });

  it("takes a rider on a phone to the API's departures in three actions, and on to the wall", async () => {
    const { lat, lon, station } = at(await list<Stop>(`stops?id=${(await aVehicle()).stop}`), 0);
    const geolocation = { latitude: lat ?? 0, longitude: lon ?? 0 };
    const page = await visit(await newPage({ ...PHONE, geolocation, permissions: ['geolocation'] }), '');
    await page.getByRole('link', { name: 'Stops', exact: true }).tap();
    await page.getByRole('button', { name: 'Near me' }).tap();
    await page.getByRole('list', { name: 'Stops' }).getByRole('link').first().tap();

    const board = page.getByRole('list', { name: 'Next departures' });
    const next = (most: number) => () => list<Departure>(`departures?stop=${station}&within=3h&limit=${most}`);
    await expectTimes(board, next(20));
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Wall' }).tap();
    await expectTimes(board, next(8));
    await expectAccessible(page);
  });

  it("lists a vehicle's stops ahead", async () => {
    const { feed, id, tripKey } = await aVehicle();
    const page = await visit(await newPage(), `map?vehicle=${feed}/${id}`);
    await expectTimes(page.getByRole('list', { name: 'Stops ahead' }), async () =>
      (await list<TripStop>(`trips/${encodeURIComponent(tripKey ?? '')}/stops`)).filter(
        ({ status }) => status !== 'passed',
      ),
    );
  });

  it("gives the API's trends, with the line that got worse first", async () => {
    const page = await visit(await newPage(), `trends?${DATES}`);
    const compared = <Row>(path: string) => list<Row>(`${path}&${DATES}&compare=previous`);
    const whole = at(await compared<Punctuality>('punctuality?by=network'), 0);
    expect(await page.locator('.figure').allInnerTexts()).toEqual([
      formatShare(whole.onTimeShare),
      formatDelay(whole.meanDelay),
      formatShare(whole.completeness),
      formatCount(whole.tripsCancelled),
      formatCount(whole.tripsNeverSeen),
    ]);
    expect(await downloadCsv(regionOf(page, 'On time over time'))).toMatchObject([
      { onTimeShare: whole.onTimeShare, onTimeShareBefore: whole.onTimeShareBefore },
    ]);

    const slow = (await compared<Punctuality>('punctuality?by=line')).find(({ lineName }) => lineName === '20');
    expect((await figuresIn(regionOf(page, 'Change by line')))[0]?.slice(0, 3)).toEqual([
      formatShare(slow?.onTimeShareBefore),
      formatShare(slow?.onTimeShare),
      `−${(-100 * (slow?.onTimeShareChange ?? 0)).toFixed(1)} pts`,
    ]);
    const crowding = (await compared<Crowding>('crowding?by=line')).map(({ crowdedShare }) =>
      formatShare(crowdedShare),
    );
    expect((await figuresIn(regionOf(page, 'Crowding'))).map(([share]) => share).sort()).toEqual(crowding.sort());
    const notRun = await list<TripNotRun>(`trips-not-run?${DATES}`);
    await textIn(regionOf(page, 'Trips that did not run')).toContain(
      notRun.length ? `${notRun.length} trip` : 'None is known',
    );
    await expectAccessible(page);

    const report = await page.getByRole('link', { name: 'Board report' }).getAttribute('href');
    expect(report).toContain(DATES);
    expect((await fetch(new URL(report ?? '', url))).status).toBe(200);
  });

  it("gives the API's time lost, by stretch and hour, and the suggested running time", async () => {
    const page = await visit(await newPage(), `trends?${DATES}`);
    await page.getByRole('link', { name: 'Where line 20 loses time' }).click();
    await page.getByRole('combobox', { name: 'From hour' }).selectOption('7');
    await page.reload();
    await untilSettled(page);
    const times = (more = '') => list<RunningTime>(`running-times${new URL(page.url()).search}${more}`);
    expect(page.url()).toContain('hour=7-23');

    const stretches = (await times()).filter(({ count }) => count >= 5).sort((a, b) => (b.lost ?? 0) - (a.lost ?? 0));
    expect(stretches[0]?.lost).toBeGreaterThan(30);
    expect(await figuresIn(regionOf(page, 'Stretches'))).toEqual(
      stretches.slice(0, 12).map(({ lost, speed, count }) => [formatDelay(lost), formatSpeed(speed), String(count)]),
    );
    expect(await downloadCsv(regionOf(page, 'Stretches'))).toMatchObject(stretches.map(({ lost }) => ({ lost })));
    const bands = await times('&between=ends&by=band');
    expect(bands.length).toBeGreaterThan(0);
    expect(await figuresIn(regionOf(page, 'Running time'))).toEqual(
      bands.map(({ count, planned, mean, excess, suggested }) => [
        String(count),
        formatDuration(planned),
        formatDuration(mean),
        formatDelay(excess),
        suggested === null ? 'Too few' : formatDuration(suggested),
      ]),
    );
    expect(await page.locator('.heat-map td[title]').allTextContents()).toEqual(
      (await times('&by=hour')).map(({ lost }) => String(Math.round(lost ?? 0))),
    );
    await regionOf(page, 'Stretches').getByRole('button', { name: /→/ }).first().click();
    await textIn(regionOf(page, 'Stretches').getByRole('status')).toContain(formatDuration(stretches[0]?.planned));
    await expectAccessible(page);
  });

  it("gives the API's accuracy of predictions", async () => {
    const page = await visit(await newPage(), `accuracy?${DATES}`);
    const rows = await list<Accuracy>(`accuracy?by=feed&${DATES}`);
    expect(rows.some(({ share }) => share !== null)).toBe(true);
    expect((await figuresIn(regionOf(page, 'Accuracy by feed and horizon'))).map((row) => [row[0], row[3]])).toEqual(
      rows.map(({ share, samples }) => [formatShare(share), formatCount(samples)]),
    );
    const byLine = await list<Accuracy>(`accuracy?by=feed,line&${DATES}`);
    expect(await downloadCsv(regionOf(page, 'Accuracy by line'))).toMatchObject(
      byLine.map(({ line, bucket, share }) => ({ line, bucket, share })),
    );
    await expectAccessible(page);
  });

  it('says on each page that the API fails, recovers, and gives a reason for days without data', async () => {
    const page = await newPage();
    const count = (state: string) => page.locator(`main [data-state="${state}"]`).count();
    const past = ['trends', 'time-lost', 'accuracy'].map((view) => `${view}?from=2025-02-01&to=2025-02-01`);
    for (const path of [...past, 'departures?q=a', `departures?stop=${(await aVehicle()).stop}`]) {
      await page.route('**/api/v1/networks/*/**', (route) => route.fulfill({ status: 503, json: { detail: 'Away.' } }));
      await visit(page, path);
      await textIn(page.locator('main')).toContain('could not be loaded');
      expect(await count('empty'), path).toBe(0);
      await page.unrouteAll();
      await expect.poll(async () => (await count('failed')) + (await count('loading')), PATIENTLY).toBe(0);
      if (past.includes(path)) expect(await count('empty'), path).toBeGreaterThan(0);
    }
  });
});
