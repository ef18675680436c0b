import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import type { View } from '../../../apps/web/src/shell/urls.ts';
import { PHONE } from '../browser.ts';
import { expectAccessible, PATIENTLY, parameterOf, regionOf, type Site } from './site.ts';

const CONTROLS = 'a[href], button:enabled, input, select, summary, [role="spinbutton"]';

/** Presses Tab all round the page, and gives the controls that never showed the focus. */
async function missedByTab(page: Page): Promise<string[]> {
  const missed = await page.evaluateHandle((selector) => {
    const controls = new Set([...document.querySelectorAll(selector)].filter((one) => one.checkVisibility()));
    document.onkeyup = () => {
      const focused = document.activeElement;
      if (focused && getComputedStyle(focused).outlineStyle !== 'none') controls.delete(focused);
    };
    return controls;
  }, CONTROLS);
  const left = () => missed.evaluate((all) => [...all].filter((one) => one.isConnected).map((one) => one.outerHTML));
  // Charts, maps and what scrolls take the focus too, so it takes more presses than there are controls.
  const most = 2 * (await left()).length + 20;
  for (let presses = 0; presses < most && (await left()).length > 0; ) {
    for (const end = presses + 10; presses < end; presses++) await page.keyboard.press('Tab');
  }
  return left();
}

/** Every view, with data, for those who use a keyboard, a screen reader or a phone. */
export function checkAccess(site: Site): void {
  const dates = 'from=2025-03-04&to=2025-03-04';
  const paths: Record<View, (line: string, stop: string) => string> = {
    map: (_, stop) => `map?controls=open&stop=${stop}`,
    departures: (_, stop) => `departures?stop=${stop}`,
    overview: () => 'overview',
    lines: () => 'lines',
    line: (line) => `line?id=${line}`,
    station: (_, stop) => `station?id=${stop}`,
    trends: () => `../birch/trends?${dates}`,
    'time-lost': (line) => `../birch/time-lost?line=${line}&${dates}`,
    accuracy: () => `../birch/accuracy?${dates}`,
    playback: () => 'playback',
    feeds: () => 'feeds',
  };

  it.each(Object.entries(paths))(
    'makes %s accessible in both themes, by keyboard and on a phone',
    async (_, pathOf) => {
      const { line, station } = (await site.api('punctuality?by=line,station')).data[0];
      const page = await site.follow(pathOf(line, station));
      await expectAccessible(page);
      expect(await missedByTab(page)).toEqual([]);

      const desktop = page.viewportSize() ?? PHONE.viewport;
      await page.setViewportSize(PHONE.viewport);
      await page.getByRole('button', { name: 'Use the dark theme' }).press('Enter');
      try {
        expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
        const width = () =>
          page
            .locator('.page, main')
            .last()
            .evaluate(({ scrollWidth }) => scrollWidth);
        await expect.poll(width, PATIENTLY).toBe(PHONE.viewport.width);
        await expectAccessible(page, ['color-contrast', 'scrollable-region-focusable', 'link-name', 'button-name']);
      } finally {
        await page.getByRole('button', { name: 'Use the light theme' }).press('Enter');
        await page.setViewportSize(desktop);
      }
    },
  );

  it('opens a vehicle and closes it by keyboard', async () => {
    const [{ feed, id, label }] = (await site.api('vehicles')).data;
    const page = await site.follow('map');
    await page.getByRole('combobox', { name: 'Search' }).focus();
    await page.keyboard.type(`Vehicle ${label}\n`);
    await expect.poll(() => parameterOf(page, 'vehicle'), PATIENTLY).toBe(`${feed}/${id}`);
    await regionOf(page, 'Journey').getByRole('link').first().press('Escape');
    await regionOf(page, 'Journey').waitFor({ state: 'detached' });
  });
}
