import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { findChromium } from '../testing/services/programs.ts';

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
export const SIDEWAYS = { ...PHONE, viewport: { width: 844, height: 340 } };

const PATIENCE_MS = 90_000;

export async function launchBrowser(): Promise<Browser> {
  // Software WebGL gives the same picture on any machine, and no name can be looked up.
  const args = ['--enable-unsafe-swiftshader', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath: await findChromium(), args });
}

export async function openPage(browser: Browser, options: BrowserContextOptions = DESKTOP): Promise<Page> {
  const context = await browser.newContext({ locale: 'en-GB', ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  return context.newPage();
}

/** Waits until the page has what it asked for, and the map has drawn it. */
export async function untilSettled(page: Page): Promise<void> {
  await page.locator('h1').waitFor({ state: 'attached' });
  await page.waitForFunction(
    () => document.querySelector('.header') !== null && document.querySelector('[aria-busy="true"]') === null,
  );
}
