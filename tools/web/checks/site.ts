import { readFile } from 'node:fs/promises';
import axe from 'axe-core';
import Papa from 'papaparse';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { startTcpGate, type TcpGate } from '../../testing/tcp-gate.ts';
import { launchBrowser, openPage, untilSettled } from '../browser.ts';
import { getAnswer } from '../up.ts';
import { startCities } from './cities.ts';

export const PATIENTLY = { timeout: 45_000, interval: 100 };

/** The camera jumps, where it would otherwise draw each frame of a flight. */
const USUAL = { viewport: { width: 1_130, height: 640 }, reducedMotion: 'reduce' } as const;

/** The map does all its work but the last step, which in software would take most of the tests' time. */
const WITHOUT_DRAWING = 'WebGL2RenderingContext.prototype.drawElements = () => {}';

/** The one server and browser of the browser tests. Paths are under the network `alder`. */
export class Site {
  cities!: Awaited<ReturnType<typeof startCities>>;
  gate!: TcpGate;
  /** For the tests that need no settings of their own. It is far from the network's time zone. */
  page!: Page;
  /** What no test may leave behind. */
  readonly faults: string[] = [];
  #browser!: Browser;

  constructor() {
    beforeAll(async () => {
      this.#browser = await launchBrowser();
      this.cities = await startCities();
      this.gate = await startTcpGate(this.cities.url);
      this.page = await this.#open({ timezoneId: 'Pacific/Honolulu' }, /./);
    });
    afterEach(() => expect(this.faults.splice(0)).toEqual([]));
    afterAll(async () => {
      await this.#browser?.close();
      this.gate?.close();
      await this.cities?.stop();
    });
  }

  // biome-ignore lint/suspicious/noExplicitAny: answers are read as a program outside would read them
  readonly api = (path: string): Promise<any> =>
    getAnswer(new URL(path, `${this.cities.url}/api/v1/networks/alder/`).href);

  /** In a browser context of its own, which is closed after the test. Its requests may fail. */
  async newPage(options?: BrowserContextOptions, { drawsMap = false } = {}): Promise<Page> {
    await this.page.goto('about:blank');
    const page = await this.#open(options, drawsMap ? /./ : /Content Security Policy/, drawsMap);
    onTestFinished(() => page.context().close());
    return page;
  }

  readonly visit = async (path: string, page = this.page): Promise<Page> => {
    await page.goto(new URL(path, `${this.gate.url}networks/alder/`).href);
    await untilSettled(page);
    return page;
  };

  /** As a link within the app would, which spares loading it again. */
  async follow(path: string): Promise<Page> {
    const { page, gate } = this;
    if (!page.url().startsWith(gate.url)) return this.visit(path);
    const { href } = new URL(path, `${gate.url}networks/alder/`);
    await page.evaluate(`history.pushState(null, '', ${JSON.stringify(href)}); new Promise(requestAnimationFrame)`);
    await untilSettled(page);
    return page;
  }

  async #open(options: BrowserContextOptions | undefined, badError: RegExp, drawsMap = false): Promise<Page> {
    const page = await openPage(this.#browser, { ...USUAL, ...options });
    const [context, { faults }] = [page.context(), this];
    context.setDefaultTimeout(PATIENTLY.timeout);
    if (!drawsMap) await context.addInitScript(WITHOUT_DRAWING);
    context.on('console', (said) => said.type() === 'error' && badError.test(said.text()) && faults.push(said.text()));
    context.on('weberror', (error) => faults.push(String(error.error())));
    context.on('dialog', (dialog) => faults.push(`A script ran: ${dialog.message()}`) && dialog.dismiss());
    context.on('request', (request) => {
      if (!/^(data:|(blob:)?http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(`Asked for ${request.url()}`);
    });
    return page;
  }
}

/** @param rules all of them by default */
export async function expectAccessible(page: Page, rules?: string[]): Promise<void> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const options = JSON.stringify({ resultTypes: ['violations'], runOnly: rules });
  const found = await page.evaluate<string[]>(
    `axe.run(${options}).then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ': ' + html)))`,
  );
  expect(found, page.url()).toEqual([]);
}

/** Waits for what the page does by a timer, with its clock put forward meanwhile. Call `page.clock.install` first. */
export const soon = <Value>(page: Page, read: () => Promise<Value> | Value) =>
  expect.poll(
    async () => {
      await page.clock.fastForward(2_500);
      return read();
    },
    { ...PATIENTLY, interval: 250 },
  );

export const regionOf = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export const textIn = (place: Locator) => expect.poll(() => place.innerText(), PATIENTLY);

export const parameterOf = (page: Page, name: string) => new URL(page.url()).searchParams.get(name);

/** The rows of a card's CSV. */
export async function downloadCsv(card: Locator): Promise<Record<string, unknown>[]> {
  const [download] = await Promise.all([
    card.page().waitForEvent('download'),
    card.getByRole('button', { name: /as CSV$/ }).click(),
  ]);
  const text = await readFile(await download.path(), 'utf8');
  const isText = (column: string | number) =>
    /^(id|line|name|lineName|station|stop|tripId|start|\w+(Arrival|Departure))$/.test(String(column));
  return Papa.parse<Record<string, unknown>>(text, { header: true, dynamicTyping: (column) => !isText(column) }).data;
}
