import { HOUR, isoTime, MINUTE } from '@linepulse/model';
import { expect, it } from 'vitest';
import { HOSTILE } from './cities.ts';
import { expectAccessible, PATIENTLY, regionOf, type Site, textIn } from './site.ts';

/** One visit to the city while it moves. Each test goes on from where the last left the page. */
export function checkLive(site: Site): void {
  const { api, visit, faults } = site;
  const region = (name: string) => regionOf(site.page, name);
  const textOf = (name: string) => textIn(region(name));
  const figure = (label: string) =>
    site.page
      .locator('.figures > div', { has: site.page.getByText(label, { exact: true }) })
      .locator('.figure')
      .innerText();

  async function search(text: string, option: string | RegExp) {
    await site.page.getByRole('combobox', { name: 'Search' }).fill(text);
    await site.page.getByRole('option', { name: option }).first().click();
  }

  /** Where the vehicles' canvas holds a marker. On a slow machine, polls are so far apart that markers fade. */
  const paintedPixels = () =>
    site.page.locator('canvas.vehicles').evaluate((canvas: HTMLCanvasElement) => {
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

  it('opens on a map of the network, where vehicles move', async () => {
    await visit('/');
    expect(site.page.url()).toContain('/networks/alder/map');
    await textOf('Map controls').toMatch(/\d\d vehicles/);
    await expectVehiclesToMove();
    expect(await site.page.locator('.status-time').innerText()).toMatch(/^4 Mar 2025, 0[89]:\d\d:\d\d GMT\+1$/);
  });

  it('opens the journey and the trail of a vehicle that is clicked', async () => {
    // Markers move on between looking and clicking.
    await expect
      .poll(async () => {
        const position = (await paintedPixels()).find(({ x }) => x > 400 && x < 750);
        await site.page.locator('.maplibregl-canvas').click({ position, force: true });
        return region('Journey').count();
      }, PATIENTLY)
      .toBe(1);
    await textOf('Journey').toMatch(/Live delay.*Speed.*Next stop.*Trail since \d\d:\d\d/s);
    expect(site.page.url()).toContain('vehicle=positions');
    await expectAccessible(site.page);
  });

  it('filters by line, and shows area speeds', async () => {
    await site.page.getByRole('checkbox', { name: 'Area speeds' }).click();
    await site.page.getByRole('button', { name: '2 h' }).click();
    await textOf('Map controls').toContain('Mean km/h up to');
    const [line] = (await api('lines')).data;
    await site.page.getByRole('combobox', { name: 'Line', exact: true }).selectOption(line.id);
    const isFiltered = async () =>
      (await site.page.locator('.fleet h2').innerText()) ===
      `${(await api(`vehicles?line=${line.id}`)).data.length} vehicles`;
    await expect.poll(isFiltered, PATIENTLY).toBe(true);
    await site.page.getByRole('button', { name: 'Clear filter' }).click();
  });

  it('says when the connection is lost, and comes back by itself', async () => {
    site.gate.cut();
    await expect
      .poll(() => site.page.getByRole('alert').innerText(), PATIENTLY)
      .toContain('connection to Linepulse is lost');
    expect(await site.page.getByRole('status').first().innerText()).toBe('Reconnecting');
    // With the stream alone away, the map stands still, and so does the time that the banner gives it.
    const banner = await site.page.getByRole('alert').innerText();
    await site.page.route('**/socket.worker*', (route) => route.abort());
    site.gate.open();
    await (await site.page.waitForResponse('**/feeds')).finished();
    await site.page.waitForResponse('**/feeds');
    expect(await site.page.getByRole('alert').innerText()).toBe(banner);
    await site.page.unrouteAll();
    // These feeds tell of a morning long past, which must not look live.
    await expect.poll(() => site.page.getByRole('status').first().innerText(), PATIENTLY).toBe('Behind');
    await expectVehiclesToMove();
    // The browser itself logs each request that the cut broke.
    expect(faults.splice(0).filter((fault) => !/net::ERR_|WebSocket connection/.test(fault))).toEqual([]);
  });

  it('keeps a hostile stop name as text, from the search to the station page', async () => {
    const { stopName } = (await api('trips?status=running')).data[0];
    await search(stopName, stopName);
    await textOf('Stop').toContain(HOSTILE);
    await site.page.getByRole('link', { name: 'Delays and punctuality here' }).click();
    await expect.poll(() => site.page.title(), PATIENTLY).toContain(stopName);
    expect(await site.page.getByRole('heading', { level: 1 }).innerText()).toBe(stopName);
    await region('Lines').locator('.line-badge').first().waitFor();
    expect(await site.page.locator('main img, main script').count()).toBe(0);
  });

  it('gives an overview, with the open window marked', async () => {
    await visit('overview');
    await expect.poll(() => figure('Live delay'), PATIENTLY).toMatch(/\d+s$/);
    expect(Number(await figure('Trips running'))).toBeGreaterThan(10);
    await textOf('Live delay over time').toContain('Still open');
    await region('Most delayed stations').getByRole('link').first().waitFor();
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

    await visit(`line?id=${line}&direction=${direction}`);
    expect(await figure('On time')).toMatch(/\d%$/);
    await textOf('Headways').toMatch(/Mean headway\s+\d+m/);
    await textOf('Time lost by stretch and hour').toContain(HOSTILE);
    expect(await site.page.locator('path.observed[d*="L"]').count()).toBeGreaterThan(1);

    await site.page.getByRole('button', { name: 'Other direction' }).click();
    await expect.poll(() => site.page.url(), PATIENTLY).toContain(`direction=${1 - direction}`);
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
    await site.page.getByRole('slider', { name: 'Time' }).press('ArrowRight');
    await textOf('Timeline').toContain(isoTime(start + 5 + HOUR).slice(11, 19));
    await expectVehiclesToMove(() => site.page.getByRole('button', { name: 'Play' }).click());
  });

  it('switches network, opens one without positions on its overview, and explains a failing feed', async () => {
    await visit('feeds');
    await textOf('trips').toMatch(/Behind.*Share suppressed\s+<?\d+%/s);
    await textOf('alerts').toMatch(/Healthy/);
    await site.page.getByRole('combobox', { name: 'Network' }).selectOption('bare');
    await textOf('broken').toMatch(/Failing.*404/s);
    expect(await site.page.getByRole('link', { name: 'Bull Board' }).getAttribute('href')).toBe('/admin/queues');
    await expectAccessible(site.page);
    await visit('/networks/bare');
    expect(site.page.url()).toContain('/networks/bare/overview');
    // The server judges, so a browser whose clock is put back to that morning says the same.
    const status = () => site.page.getByRole('status').first().innerText();
    await expect.poll(status, PATIENTLY).toBe('Behind');
    await site.page.evaluate("Date.now = () => Date.parse('2025-03-04T07:00:00Z')");
    expect(await status()).toBe('Behind');
    expect(await site.page.getByRole('alert').innerText()).toMatch(/Feed “broken”: .*404/);
  });
}
