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
import { at } from '@linepulse/base';
import type { Locator } from 'playwright-core';
import { expect, it } from 'vitest';
import {
  formatCount,
  formatDelay,
  formatDuration,
  formatShare,
  formatSpeed,
} from '../../../apps/web/src/format/quantities.ts';
import { PHONE, untilSettled } from '../browser.ts';
import { downloadCsv, expectAccessible, PATIENTLY, regionOf, type Site, textIn } from './site.ts';

const DATES = 'from=2025-03-04&to=2025-03-04';

/** When it comes, where time is lost and whether it is getting better, on the network `birch`. */
export function checkQuestions(site: Site): void {
  const list = async <Row>(path: string): Promise<Row[]> => (await site.api(`../birch/${path}`)).data;
  const visit = (path: string, page = site.page) => site.visit(`../birch/${path}`, page);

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
        return times.length > 0 && String(times) === String(expected) ? 'equal' : { times, expected };
      }, PATIENTLY)
      .toBe('equal');

  /** Of those under way, the one with most stops ahead: it keeps its trip, and so its list, for minutes yet. */
  async function aVehicle() {
    const running = () => list<Vehicle>('vehicles').then((all) => all.filter(({ tripKey, stop }) => tripKey && stop));
    await expect.poll(running, PATIENTLY).not.toEqual([]);
    const vehicles = await running();
    const counts = await Promise.all(vehicles.map(async ({ tripKey }) => (await stopsAhead(tripKey)).length));
    return at(vehicles, counts.indexOf(Math.max(...counts)));
  }

  /** A stop that was skipped keeps that status once it lies behind. */
  async function stopsAhead(tripKey: string | null) {
    const calls = await list<TripStop>(`trips/${encodeURIComponent(tripKey ?? '')}/stops`);
    return calls.filter((_, index) => calls.slice(index).every(({ status }) => status !== 'passed'));
  }

  it("takes a rider on a phone to the API's departures in three actions, and on to the wall", async () => {
    const { lat, lon, station } = at(await list<Stop>(`stops?id=${(await aVehicle()).stop}`), 0);
    const geolocation = { latitude: lat ?? 0, longitude: lon ?? 0 };
    const page = await visit('', await site.newPage({ ...PHONE, geolocation, permissions: ['geolocation'] }));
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
    const page = await visit(`map?vehicle=${feed}/${id}`);
    await expectTimes(page.getByRole('list', { name: 'Stops ahead' }), () => stopsAhead(tripKey));
    // The link names no place, so the map moves in on the vehicle.
    await expect.poll(() => page.url(), PATIENTLY).toContain('#14.6/');
  });

  it("gives the API's trends, with the line that got worse first", async () => {
    const page = await visit(`trends?${DATES}`);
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

    const report = await page.getByRole('link', { name: 'Board report' }).getAttribute('href');
    expect(report).toContain(DATES);
    expect((await fetch(new URL(report ?? '', site.cities.url))).status).toBe(200);
  });

  it("gives the API's time lost, by stretch and hour, and the suggested running time", async () => {
    const page = await visit(`trends?${DATES}`);
    await page.getByRole('link', { name: 'Where line 20 loses time' }).click();
    await page.getByRole('combobox', { name: 'From hour' }).selectOption('7');
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.getByRole('button', { name: 'Copy link' }).click();
    await page.getByRole('button', { name: 'Link copied' }).waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await page.goto('about:blank');
    await page.goto(link);
    await untilSettled(page);
    const times = (more = '') => list<RunningTime>(`running-times${new URL(page.url()).search}${more}`);
    expect(page.url()).toContain('hour=7-23');
    expect(await page.getByRole('link', { name: 'Board report' }).getAttribute('href')).toMatch(/line=\d+&hour=7-23/);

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
    const hourly = (await times('&by=hour&direction=0')).filter(({ count }) => count >= 5);
    const [worst] = hourly.sort((a, b) => (b.lost ?? 0) - (a.lost ?? 0));
    await textIn(page.locator('main')).toContain(
      `from 0${worst?.hour}:00, on ${worst?.stationName} → ${worst?.nextStationName}: ${formatDuration(worst?.lost)} a trip`,
    );
    await regionOf(page, 'Stretches').getByRole('button', { name: /→/ }).first().click();
    await textIn(regionOf(page, 'Stretches').getByRole('status')).toContain(formatDuration(stretches[0]?.planned));
    await expectAccessible(page);
  });

  it("gives the API's accuracy of predictions", async () => {
    const page = await visit(`accuracy?${DATES}`);
    const rows = await list<Accuracy>(`accuracy?by=feed&${DATES}`);
    expect(rows.some(({ share }) => share !== null)).toBe(true);
    expect((await figuresIn(regionOf(page, 'Accuracy by feed and horizon'))).map((row) => [row[0], row[3]])).toEqual(
      rows.map(({ share, samples }) => [formatShare(share), formatCount(samples)]),
    );
    const byLine = await list<Accuracy>(`accuracy?by=feed,line&${DATES}`);
    expect(await downloadCsv(regionOf(page, 'Accuracy by line'))).toMatchObject(
      byLine.map(({ line, bucket, share }) => ({ line, bucket, share })),
    );
  });
}
