import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { expectAccessible, regionOf, type Site, soon, textIn } from './site.ts';

const NETWORK_PATHS = '**/api/v1/networks/*/**';
const NO_DAYS = 'from=2025-02-01&to=2025-02-01';
/** What only an answer can show. */
const CLAIMS = /No (live )?delays? |No data|Nothing |no such|Too few|No position|No speeds|No timetable|No line/;

const countOf = (page: Page, ...states: string[]) =>
  page.locator(states.map((state) => `main [data-state="${state}"]:visible`).join()).count();
const statusOf = (page: Page) => textIn(page.locator('.status .state'));

/** Shows each page with the API failing, empty and recovering. */
export function checkStates(site: Site): void {
  async function views() {
    const { line, station } = (await site.api('punctuality?by=line,station')).data[0];
    return {
      overview: /No data has come yet.*No live delay is known.*Too few samples/s,
      lines: /There are no observed figures\. No data for these days/,
      [`line?id=${line}`]: /On time\s+–\s+No data for these days/,
      [`station?id=${station}`]: /On time\s+–\s+No data for these days/,
      [`trends?${NO_DAYS}`]: /No data for these days.*None is known/s,
      [`time-lost?${NO_DAYS}`]: /No stretch has enough trips/,
      [`accuracy?${NO_DAYS}`]: /No prediction was scored/,
      'departures?q=zzzz': /No stop matches/,
      [`departures?stop=${station}`]: /No departure is known/,
      playback: /No positions are stored yet/,
      feeds: /Last data\s+None yet/,
      'map?layers=speeds&area=': /No vehicle is reporting a position.*No speeds yet/s,
    };
  }

  it('says on each page that the API fails, claims nothing, and recovers by itself', async () => {
    const page = await site.newPage();
    await page.clock.install();
    const fail = () => page.route(NETWORK_PATHS, (route) => route.fulfill({ status: 503, json: { detail: 'Away.' } }));
    const recover = async () => {
      await page.unrouteAll();
      await soon(page, () => countOf(page, 'failed', 'stale', 'loading')).toBe(0);
    };
    for (const path of Object.keys(await views())) {
      await fail();
      await site.visit(path, page);
      await textIn(page.locator('main')).toContain('could not be loaded');
      await statusOf(page).toBe('No answer');
      expect(await page.locator('main').innerText(), path).not.toMatch(CLAIMS);
      expect(await countOf(page, 'empty', 'loading'), path).toBe(0);
      if (path === 'overview') await expectAccessible(page);
      if (!path.startsWith('map')) await recover();
    }
    await page.getByRole('combobox', { name: 'Search' }).fill('a');
    await textIn(page.locator('.matches')).toContain('Matches could not be loaded');

    let tiles = 0;
    page.on('response', (response) => response.url().includes('/tiles/areas/') && response.ok() && tiles++);
    await recover();
    await soon(page, () => tiles).toBeGreaterThan(0);
    await textIn(page.locator('.matches')).toMatch(/\d+ results/);
  });

  it('gives the reason on each page where there is no data', async () => {
    const { page } = site;
    for (const [path, reason] of Object.entries(await views())) {
      await site.follow(`../empty/${path}`);
      await textIn(page.locator('main')).toMatch(reason);
      expect(await countOf(page, 'failed'), path).toBe(0);
      for (const figure of await page.locator('.figure').allInnerTexts()) expect(figure, path).toBe('–');
    }
    for (const path of ['station?id=nope', 'line?id=nope', 'map?stop=nope']) {
      await site.follow(path);
      await textIn(page.locator('main')).toContain('There is no such');
      expect((await page.getByRole('heading').allTextContents()).join()).not.toContain('nope');
    }
  });

  it('marks figures as old when the server goes silent, and loads a view that was opened meanwhile', async () => {
    const page = await site.newPage();
    await page.clock.install();
    await site.visit('overview', page);
    // The requests are left without an answer.
    await page.route('**/health', () => {});
    await soon(page, () => page.locator('.status .state').innerText()).toBe('No answer');
    await page.unrouteAll({ behavior: 'ignoreErrors' });

    site.gate.cut();
    await soon(page, () => page.locator('.figures').innerText()).toContain('Could not be refreshed');
    await page.getByRole('link', { name: 'Lines', exact: true }).click();
    await textIn(page.locator('main')).toContain('This view could not be loaded');
    site.gate.open();
    await page.clock.fastForward(5_000);
    await textIn(regionOf(page, 'Punctuality by line')).toContain('5 lines');
  });
}
