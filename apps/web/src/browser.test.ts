import { type CityServer, serveCity } from '@linepulse/cli';
import { HOUR, isoTime, MINUTE } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import { startTcpGate, type TcpGate } from '@linepulse/tools/testing/tcp-gate';
import { launchBrowser, openPage, PHONE, untilSettled } from '@linepulse/tools/web/browser';
import { checkFigures } from '@linepulse/tools/web/checks/figures';
import { PATIENTLY, type Site } from '@linepulse/tools/web/checks/site';
import { checkStates } from '@linepulse/tools/web/checks/states';
import { checkViews } from '@linepulse/tools/web/checks/views';
import { rushHourClock, startUp, type Up } from '@linepulse/tools/web/up';
import axe from 'axe-core';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';

const HOSTILE = '<img src=x onerror=alert(1)><script>alert(2)</script>';
/** Half a minute of the city's time in each poll, so that there is history to show within seconds. */
const PACE = 30;

const city = createCity({ lines: 5 });

/** Every stop's name ends in markup. */
function hostileTimetable(year: number): Uint8Array {
  const files = unzipSync(city.timetableZip(year));
  const [header = '', ...rows] = strFromU8(files['stops.txt'] ?? new Uint8Array())
    .trim()
    .split(/\r?\n/);
  const column = header.split(',').indexOf('stop_name');
  const renamed = rows.map((row) =>
    row
      .split(',')
      .map((cell, index) => (index === column ? `${cell} ${HOSTILE}` : cell))
      .join(),
  );
  return zipSync({ ...files, 'stops.txt': strToU8([header, ...renamed].join('\n')) });
}

describe('the web app, in Chromium, on the real pipeline', { timeout: 240_000 }, () => {
  let publisher: CityServer;
  let up: Up;
  let gate: TcpGate;
  let browser: Browser;
  let page: Page;
  const faults: string[] = [];
  const clock = rushHourClock(PACE);
  let stoppedAtMs: number | undefined;

  const api = async (path: string) => (await fetch(`${up.url}/api/v1/networks/alder/${path}`)).json();
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  const textOf = (name: string) => expect.poll(() => region(name).innerText(), PATIENTLY);
  const figure = (label: string) =>
    page
      .locator('.figures > div', { has: page.getByText(label, { exact: true }) })
      .locator('.figure')
      .innerText();

  async function visit(path: string, shown = page) {
    await shown.goto(new URL(path, `${gate.url}networks/alder/`).href);
    await untilSettled(shown);
  }

  async function expectAccessible(shown = page) {
    await shown.evaluate(axe.source);
    const { violations } = await shown.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  }

  async function search(text: string, option: string | RegExp) {
    await page.getByRole('combobox', { name: 'Search' }).fill(text);
    await page.getByRole('option', { name: option }).first().click();
  }

  /** Where the vehicles' canvas holds a marker. On a slow machine, polls are so far apart that markers fade. */
  const paintedPixels = () =>
    page.locator('canvas.vehicles').evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height) ?? { data: [] };
      const pixels = [];
      // One pixel in 53 is plenty.
      for (let alpha = 3; alpha < data.length; alpha += 4 * 53)
        if ((data[alpha] ?? 0) > 80) pixels.push((alpha - 3) / 4);
      return pixels.map((pixel) => ({ x: pixel % canvas.width, y: Math.floor(pixel / canvas.width) }));
    });

  async function expectVehiclesToMove(start?: () => Promise<void>) {
    await expect.poll(async () => (await paintedPixels()).length, PATIENTLY).toBeGreaterThan(0);
    const before = new Set((await paintedPixels()).map(({ x, y }) => `${x},${y}`));
    await start?.();
    const newShare = async () =>
      (await paintedPixels()).filter(({ x, y }) => !before.has(`${x},${y}`)).length / before.size;
    await expect.poll(newShare, PATIENTLY).toBeGreaterThan(0.3);
  }

  beforeAll(async () => {
    browser = await launchBrowser();
    publisher = await serveCity({
      city: { ...city, timetableZip: hostileTimetable },
      clock: () => stoppedAtMs ?? clock(),
    });
    const { gtfs, tripUpdates, vehiclePositions, alerts } = publisher.urls;
    const feed = (url: string, interval = '1s') => ({ url, interval });
    const networks = {
      alder: {
        gtfs,
        areas: 'areas.json',
        feeds: { trips: feed(tripUpdates), positions: feed(vehiclePositions), alerts: feed(alerts, '5s') },
      },
      empty: { gtfs, feeds: { broken: feed(`${tripUpdates}.gone`, '60s') } },
      bare: { feeds: { trips: feed(tripUpdates, '10s'), broken: feed(`${tripUpdates}.gone`, '10s') } },
    };
    up = await startUp(networks, { 'areas.json': JSON.stringify(city.districts) });
    gate = await startTcpGate(up.url);
    // Far from the network's own time zone. The camera jumps, since each frame of a flight is drawn in software.
    page = await openPage(browser, {
      viewport: { width: 1_130, height: 640 },
      timezoneId: 'Pacific/Honolulu',
      reducedMotion: 'reduce',
    });
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('dialog', (dialog) => faults.push(`A script ran: ${dialog.message()}`) && dialog.dismiss());
    page.context().on('request', (request) => {
      if (!/^(data:|(blob:)?http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(`Asked for ${request.url()}`);
    });
  }, 240_000);

  afterEach(() => expect(faults.splice(0)).toEqual([]));

  afterAll(async () => {
    await browser?.close();
    gate?.close();
    await up?.stop();
    await publisher?.close();
  });

  it('opens on a map of the network, where vehicles move', async () => {
    await visit('/');
    expect(page.url()).toContain('/networks/alder/map');
    await textOf('Map controls').toMatch(/\d\d vehicles/);
    await expectVehiclesToMove();
    expect(await page.locator('.status-time').innerText()).toMatch(/^4 Mar 2025, 0[89]:\d\d:\d\d GMT\+1$/);
    await expectAccessible();
  });

  it('opens the journey and the trail of a vehicle that is clicked', async () => {
    // Markers move on between looking and clicking.
    await expect
      .poll(async () => {
        const position = (await paintedPixels()).find(({ x }) => x > 400 && x < 750);
        await page.locator('.maplibregl-canvas').click({ position, force: true });
        return region('Journey').count();
      }, PATIENTLY)
      .toBe(1);
    await textOf('Journey').toMatch(/Live delay.*Speed.*Next stop.*Trail since \d\d:\d\d/s);
    expect(page.url()).toContain('vehicle=positions');
    await expectAccessible();
  });

  it('filters by line, and shows area speeds', async () => {
    await page.getByRole('checkbox', { name: 'Area speeds' }).click();
    await page.getByRole('button', { name: '2 h' }).click();
    await textOf('Map controls').toContain('Mean km/h up to');
    const [line] = (await api('lines')).data;
    await page.getByRole('combobox', { name: 'Line', exact: true }).selectOption(line.id);
    const isFiltered = async () =>
      (await page.locator('.fleet h2').innerText()) ===
      `${(await api(`vehicles?line=${line.id}`)).data.length} vehicles`;
    await expect.poll(isFiltered, PATIENTLY).toBe(true);
    await page.getByRole('button', { name: 'Clear filter' }).click();
  });

  it('says when the connection is lost, and comes back by itself', async () => {
    gate.cut();
    await expect
      .poll(() => page.getByRole('alert').innerText(), PATIENTLY)
      .toContain('connection to Linepulse is lost');
    expect(await page.getByRole('status').first().innerText()).toBe('Reconnecting');
    // With the stream alone away, the map stands still, and so does the time that the banner gives it.
    const banner = await page.getByRole('alert').innerText();
    await page.route('**/socket.worker*', (route) => route.abort());
    gate.open();
    await (await page.waitForResponse('**/feeds')).finished();
    await page.waitForResponse('**/feeds');
    expect(await page.getByRole('alert').innerText()).toBe(banner);
    await page.unrouteAll();
    // These feeds tell of a morning long past, which must not look live.
    await expect.poll(() => page.getByRole('status').first().innerText(), PATIENTLY).toBe('Behind');
    await expectVehiclesToMove();
    // The browser itself logs each request that the cut broke.
    expect(faults.splice(0).filter((fault) => !/net::ERR_|WebSocket connection/.test(fault))).toEqual([]);
  });

  it('keeps a hostile stop name as text, from the search to the station page', async () => {
    const { stopName } = (await api('trips?status=running')).data[0];
    await search(stopName, stopName);
    await textOf('Stop').toContain(HOSTILE);
    await page.getByRole('link', { name: 'Delays and punctuality here' }).click();
    await expect.poll(() => page.title(), PATIENTLY).toContain(stopName);
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(stopName);
    await region('Lines').locator('.line-badge').first().waitFor();
    expect(await page.locator('main img, main script').count()).toBe(0);
    await expectAccessible();
  });

  it('gives an overview, with the open window marked', async () => {
    await visit('overview');
    await expect.poll(() => figure('Live delay'), PATIENTLY).toMatch(/\d+s$/);
    expect(Number(await figure('Trips running'))).toBeGreaterThan(10);
    await textOf('Live delay over time').toContain('Still open');
    await region('Most delayed stations').getByRole('link').first().waitFor();
    await expectAccessible();
  });

  it('lists the lines, and shows one with its charts', async () => {
    await expect
      .poll(
        async () => (await api('headways?by=line')).data.filter(({ count }: { count: number }) => count > 0).length,
        { ...PATIENTLY, timeout: 100_000 },
      )
      .toBeGreaterThan(0);
    const { line, lineName, direction } = (await api('headways?by=line,direction')).data.find(
      ({ count }: { count: number }) => count > 0,
    );
    await visit('lines');
    await region('Punctuality by line').getByText(lineName, { exact: true }).waitFor();
    await expectAccessible();

    await visit(`line?id=${line}&direction=${direction}`);
    expect(await figure('On time')).toMatch(/\d%$/);
    await textOf('Headways').toMatch(/Mean headway\s+\d+m/);
    await textOf('Time lost by stretch and hour').toContain(HOSTILE);
    expect(await page.locator('path.observed[d*="L"]').count()).toBeGreaterThan(1);
    await expectAccessible();

    await page.getByRole('button', { name: 'Other direction' }).click();
    await expect.poll(() => page.url(), PATIENTLY).toContain(`direction=${1 - direction}`);
  });

  it('plays stored positions back', async () => {
    const storedMs = async () => {
      const { from, to } = await api('positions/range');
      return Date.parse(to) - Date.parse(from);
    };
    await expect.poll(storedMs, PATIENTLY).toBeGreaterThan(5 * MINUTE * 1000);
    const { from } = await api('positions/range');
    // Every vehicle of the first poll has reported by then, however late the second came.
    const start = Date.parse(from) / 1000 + 10;
    await visit(`playback?at=${isoTime(start)}`);
    await textOf('Map controls').toMatch(/\d\d vehicles/);
    await page.getByRole('slider', { name: 'Time' }).press('ArrowRight');
    await textOf('Timeline').toContain(isoTime(start + 5 + HOUR).slice(11, 19));
    await expectAccessible();
    await expectVehiclesToMove(() => page.getByRole('button', { name: 'Play' }).click());
  });

  it('switches network, opens one without positions on its overview, and explains a failing feed', async () => {
    await visit('feeds');
    await textOf('trips').toMatch(/Behind.*Share suppressed\s+<?\d+%/s);
    await textOf('alerts').toMatch(/Healthy/);
    await page.getByRole('combobox', { name: 'Network' }).selectOption('bare');
    await textOf('broken').toMatch(/Failing.*404/s);
    expect(await page.getByRole('link', { name: 'Bull Board' }).getAttribute('href')).toBe('/admin/queues');
    await expectAccessible();
    await visit('/networks/bare');
    expect(page.url()).toContain('/networks/bare/overview');
    // The server judges, so a browser whose clock is put back to that morning says the same.
    const status = () => page.getByRole('status').first().innerText();
    await expect.poll(status, PATIENTLY).toBe('Behind');
    await page.evaluate("Date.now = () => Date.parse('2025-03-04T07:00:00Z')");
    expect(await status()).toBe('Behind');
    expect(await page.getByRole('alert').innerText()).toMatch(/Feed “broken”: .*404/);
  });

  it('fits a phone, in the dark theme too', async () => {
    await page.setViewportSize(PHONE.viewport);
    await page.getByRole('button', { name: 'Use the dark theme' }).click();
    const [line] = (await api('lines')).data;
    for (const path of ['overview', `line?id=${line.id}`]) {
      await visit(path);
      expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
      expect(await page.locator('.page').evaluate((scroller) => scroller.scrollWidth)).toBeLessThanOrEqual(
        PHONE.viewport.width,
      );
      await expectAccessible();
    }
  });

  describe('once the city stands still', () => {
    const site: Site = {
      get gate() {
        return gate;
      },
      api,
      visit,
      expectAccessible,
      async newPage(options) {
        const opened = await openPage(browser, {
          viewport: { width: 1_130, height: 640 },
          reducedMotion: 'reduce',
          ...options,
        });
        opened.context().on('weberror', (error) => faults.push(String(error.error())));
        opened
          .context()
          .on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
        opened.context().setDefaultTimeout(PATIENTLY.timeout);
        onTestFinished(() => opened.context().close());
        return opened;
      },
    };

    beforeAll(async () => {
      await page.goto('about:blank');
      const hasHeadways = async () =>
        (await api('headways?by=line')).data?.some(({ count }: { count: number }) => count > 0);
      await vi.waitUntil(hasHeadways, { ...PATIENTLY, timeout: 100_000 });
      stoppedAtMs = clock();
      // Two answers in a row are the same once the last snapshots have gone through.
      let before = '';
      const hasSettled = async () => {
        const answers = await Promise.all(['punctuality?stops=all', 'windows?step=all', 'areas'].map(api));
        const isSame = before === JSON.stringify(answers);
        before = JSON.stringify(answers);
        return isSame;
      };
      await vi.waitUntil(hasSettled, { ...PATIENTLY, interval: 3_000 });
    }, 240_000);

    checkFigures(site);
    checkViews(site);
    checkStates(site);
  });
});
