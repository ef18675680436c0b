import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { PATIENTLY, regionOf, type Site, textIn } from './site.ts';

const NETWORK_PATHS = '**/api/v1/networks/*/**';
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
      playback: /No positions are stored yet/,
      feeds: /Last data\s+None yet/,
      'map?layers=speeds&area=': /No vehicle is reporting a position.*No speeds yet/s,
    };
  }

  it('says on each page that the API fails, claims nothing, and recovers by itself', async () => {
    const context = (await site.newPage()).context();
    await context.route(NETWORK_PATHS, (route) => route.fulfill({ status: 503, json: { detail: 'Away for a test.' } }));
    const pages = [];
    for (const path of Object.keys(await views())) {
      const page = await context.newPage();
      await site.visit(path, page);
      await textIn(page.locator('main')).toContain('could not be loaded');
      await statusOf(page).toBe('No answer');
      expect(await page.locator('main').innerText(), path).not.toMatch(CLAIMS);
      expect(await countOf(page, 'empty', 'loading'), path).toBe(0);
      pages.push(page);
    }
    const map = pages.at(-1) as Page;
    await map.getByRole('combobox', { name: 'Search' }).fill('a');
    await textIn(map.locator('.matches')).toContain('Matches could not be loaded');
    await site.expectAccessible(pages[0] as Page);

    const tile = map.waitForResponse((response) => response.url().includes('/tiles/areas/') && response.ok());
    await context.unroute(NETWORK_PATHS);
    await tile;
    for (const page of pages) await expect.poll(() => countOf(page, 'failed', 'stale', 'loading'), PATIENTLY).toBe(0);
    await textIn(map.locator('.matches')).toMatch(/\d+ results/);
  });

  it('gives the reason on each page where there is no data', async () => {
    const page = await site.newPage();
    for (const [path, reason] of Object.entries(await views())) {
      await site.visit(`../empty/${path}`, page);
      await textIn(page.locator('main')).toMatch(reason);
      expect(await countOf(page, 'failed'), path).toBe(0);
      for (const figure of await page.locator('.figure').allInnerTexts()) expect(figure, path).toBe('–');
    }
    for (const path of ['station?id=nope', 'line?id=nope', 'map?stop=nope']) {
      await site.visit(path, page);
      await textIn(page.locator('main')).toContain('There is no such');
      expect((await page.getByRole('heading').allTextContents()).join()).not.toContain('nope');
    }
  });

  it('marks figures as old when the server goes silent, and loads a view that was opened meanwhile', async () => {
    const page = await site.newPage();
    await site.visit('overview', page);
    // The requests are left without an answer.
    await page.route('**/health', () => {});
    await statusOf(page).toBe('No answer');
    await page.unrouteAll({ behavior: 'ignoreErrors' });

    site.gate.cut();
    await textIn(page.locator('.figures')).toContain('Could not be refreshed');
    await page.getByRole('link', { name: 'Lines', exact: true }).click();
    await textIn(page.locator('main')).toContain('This view could not be loaded');
    site.gate.open();
    await textIn(regionOf(page, 'Punctuality by line')).toContain('5 lines');
  });
}
