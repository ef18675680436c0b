import { readFile } from 'node:fs/promises';
import Papa from 'papaparse';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import type { TcpGate } from '../../testing/tcp-gate.ts';

export const PATIENTLY = { timeout: 45_000, interval: 250 };

/** The one server and browser of the browser tests. `alder` has data, and `empty` only a timetable. */
export interface Site {
  gate: TcpGate;
  // biome-ignore lint/suspicious/noExplicitAny: answers are read as a program outside would read them
  api(path: string): Promise<any>;
  /** In a browser context of its own, which is closed after the test. */
  newPage(options?: BrowserContextOptions): Promise<Page>;
  visit(path: string, page: Page): Promise<void>;
  expectAccessible(page: Page): Promise<void>;
}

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
