import type { Area, Search } from '@linepulse/api/answers';
import type { Locator } from 'playwright-core';
import { expect, it } from 'vitest';
import { PHONE, SIDEWAYS } from '../browser.ts';
import { downloadCsv, expectAccessible, PATIENTLY, parameterOf, regionOf, type Site, textIn } from './site.ts';

/** Whether a finger on its middle would touch it, and nothing over it. */
const isUncovered = (target: Locator) =>
  target.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

/** The URL as the view, the search, and the map on a phone. */
export function checkViews(site: Site): void {
  it.each([
    ['en-GB', '22102024', '24102024'],
    ['en-US', '10222024', '10242024'],
  ])('takes typed dates only when they are whole, in %s', async (locale, first, last) => {
    const page = await site.newPage({ locale });
    await site.visit('lines', page);
    const dates = () => expect.poll(() => [parameterOf(page, 'from'), parameterOf(page, 'to')].join(), PATIENTLY);
    const type = async (digits: string) => {
      await page.getByRole('spinbutton').first().click();
      await page.keyboard.type(digits);
    };
    await type(first + last);
    await dates().toBe('2025-03-04,2025-03-04');
    await page.keyboard.press('Enter');
    await dates().toBe('2024-10-22,2024-10-24');
    await textIn(page.locator('main')).toContain('No data for these days');

    await type(last + first);
    await page.getByRole('heading', { level: 1 }).click();
    await textIn(page.locator('.dates')).toContain('not after the last');
    await dates().toBe('2024-10-22,2024-10-24');
    await page.goBack();
    await dates().toBe('2025-03-04,2025-03-04');

    await page.getByRole('button', { name: /^Calendar/ }).click();
    await expectAccessible(page);
    for (const day of [/(\b1 March|March 1,)/, /(\b3 March|March 3,)/])
      await page.getByRole('grid').getByRole('button', { name: day }).click();
    await dates().toBe('2025-03-01,2025-03-03');
  });

  it('keeps dates, sort and filter through a reload and Back', async () => {
    const page = await site.visit('lines');
    await page.getByRole('button', { name: '7 days' }).click();
    for (const _ of ['descending', 'ascending']) await page.getByRole('button', { name: 'Live delay' }).click();
    const typed = (await site.api('lines')).data[0].longName.slice(0, 3);
    await page.getByRole('searchbox').pressSequentially(typed);
    expect(new URL(page.url()).search).toBe(
      `?from=2025-02-26&to=2025-03-04&sort=-live-delay&${new URLSearchParams({ q: typed })}`,
    );
    const table = await page.locator('table').innerText();
    await page.reload();
    await textIn(page.locator('table')).toBe(table);
    await page.goBack();
    await textIn(page.locator('main')).toContain('5 lines');
    await page.goBack();
    await textIn(page.locator('[aria-sort="descending"]')).toBe('Live delay');
  });

  it('opens a week of a line in one direction, with its diagram where trips were seen', async () => {
    const { line } = (await site.api('punctuality?by=line')).data[0];
    const page = await site.visit(`line?id=${line}&from=2025-03-03&to=2025-03-09`);
    await page.getByRole('button', { name: 'Other direction' }).waitFor();
    expect(await page.locator('path.observed[d*="L"]').count()).toBeGreaterThan(0);
    const directions = (await downloadCsv(regionOf(page, 'Time lost by stretch and hour'))).map((row) => row.direction);
    expect(new Set(directions)).toEqual(new Set([0]));
  });

  it('counts and lists every match, marks the chosen stop, and moves to a chosen line', async () => {
    const page = await site.visit('map');
    const field = page.getByRole('combobox', { name: 'Search' });
    const { count, matches }: Search = await site.api('search?q=script&limit=1000');
    await field.fill('script');
    await textIn(page.locator('.matches')).toContain(`${count} results`);
    if (count > 100) await page.getByRole('option', { name: 'Show more' }).click();
    await expect.poll(() => page.locator('.matches li').count(), PATIENTLY).toBe(count);
    await expectAccessible(page);

    // Enter comes before the answer does.
    await field.fill(matches.at(-1)?.name ?? '');
    await field.press('Enter');
    await expect.poll(() => parameterOf(page, 'stop'), PATIENTLY).toBe(matches.at(-1)?.id);
    await page.locator('.chosen-stop').waitFor();
    await page.goBack();
    await regionOf(page, 'Stop').waitFor({ state: 'detached' });

    const [line] = (await site.api('lines')).data;
    const [west, south, east, north] = (await site.api(`line-bounds?line=${line.id}`)).bounds;
    await site.visit('../empty/map#15/0/0', page);
    await field.fill(`line ${line.name}`);
    await field.press('Enter');
    const showsLine = () => {
      const [, lat = 0, lon = 0] = new URL(page.url()).hash.split('/').map(Number);
      return lat > south && lat < north && lon > 2 * west - east && lon < east;
    };
    await expect.poll(showsLine, PATIENTLY).toBe(true);
  });

  it('opens a district at a tap, among all of them by speed', async () => {
    const page = await site.newPage(PHONE, { drawsMap: true });
    await site.visit('map?layers=speeds&line=none', page);
    await page.locator('.maplibregl-canvas').tap({ position: { x: 195, y: 400 }, force: true });
    const panel = regionOf(page, 'Areas');
    const areas: Area[] = (await site.api('areas')).data;
    await textIn(panel).toContain('km/h');
    expect(await panel.getByRole('heading').innerText()).toBe(
      areas.find(({ id }) => id === parameterOf(page, 'area'))?.name,
    );
    const ranked = areas
      .flatMap(({ name, speed }) => (speed === null ? [] : { name, speed }))
      .sort((a, b) => a.speed - b.speed);
    expect(await panel.locator('tbody td:nth-child(2)').allInnerTexts()).toEqual(
      ranked.map(({ speed }) => `${Math.round(speed * 3.6)} km/h`),
    );
    expect(await downloadCsv(panel)).toMatchObject(ranked);
    await expectAccessible(page);
  });

  it('plays back on a phone held sideways, says that a moment is not stored, and opens a vehicle', async () => {
    const page = await site.newPage(SIDEWAYS);
    await site.visit('playback?at=2025-03-05T07:00:00Z&controls=open', page);
    const timeline = regionOf(page, 'Timeline');
    await textIn(timeline).toContain('Nothing is stored for 5 Mar 2025, 08:00:00');
    const play = page.getByRole('button', { name: 'Play' });
    expect(await isUncovered(play)).toBe(true);
    expect((await play.boundingBox())?.height).toBeGreaterThanOrEqual(44);
    expect((await page.locator('.map').boundingBox())?.height).toBeGreaterThan(SIDEWAYS.viewport.height * 0.7);

    const [{ feed, vehicle, time }] = (await site.api('positions?from=2025-03-04T08:03&limit=1')).data;
    await site.visit(`playback?at=${time}&vehicle=${feed}/${vehicle}`, page);
    await textIn(regionOf(page, 'Journey')).toMatch(/Live delay.*Position of\s+4 Mar 2025, 08:0/s);
    await page.getByRole('button', { name: 'Close' }).tap();
    await page.getByRole('slider').press('End');
    await expect.poll(() => parameterOf(page, 'at'), PATIENTLY).not.toBe(time);
    await page.goBack();
    await textIn(timeline).toContain(time.slice(13, 19));
    await regionOf(page, 'Journey').waitFor();
  });
}
