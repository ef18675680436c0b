// The live map under 5,000 vehicles that each report every second.
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { Trip, Vehicle } from '@linepulse/api/answers';
import { at, range } from '@linepulse/base';
import { serveCity } from '@linepulse/cli';
import { createCity } from '@linepulse/simulator';
import type { Browser } from 'playwright-core';
import { percentile } from '../bench/harness/measure.ts';
import { type BarePage, openBarePage } from './bare-page.ts';
import { launchBrowser } from './browser.ts';
import { type Entities, startBusyStream } from './busy-stream.ts';
import { type Trace, traceFrames } from './frames.ts';
import { getAnswer, rushHourClock, startUp } from './up.ts';

const VEHICLES = 5_000;
const BUDGET_MS = 8;
/** With fewer, the machine was too busy, and the page was not put to the test. */
const LEAST_MESSAGES_A_SECOND = 4_500;
const MOST_HEAP_GROWTH = 1.15;
const HEAP_READINGS = 6;
const ROUND_SECONDS = 30;
const TRACED_SECONDS = 8;
/** The two ways of drawing: every vehicle as an arrowhead, and hundreds as markers with names. */
const VIEWS = ['whole network', 'streets'] as const;
const STREETS_ZOOM = 15;
const FLEET_HEADING = `document.querySelector('.fleet h2')?.innerText`;

const minutes = Number(parseArgs({ options: { minutes: { type: 'string', default: '10' } } }).values.minutes);
if (!(minutes >= 1)) throw new Error('--minutes takes a number, 1 or more');

async function entitiesOf(api: string): Promise<Entities> {
  const list = async <Row>(path: string) => (await getAnswer<{ data: Row[] }>(`${api}/${path}?limit=50000`)).data;
  for (;;) {
    const [trips, vehicles] = [await list<Trip>('trips'), await list<Vehicle>('vehicles')];
    if (trips.length > 0 && vehicles.length >= VEHICLES) return { trips, vehicles: vehicles.slice(0, VEHICLES) };
    await sleep(1_000);
  }
}

/** A burst that waits to be read is megabytes, so one reading says little. */
async function leastHeapMb(page: BarePage): Promise<number> {
  const readings = [];
  for (const _ of range(HEAP_READINGS)) readings.push(await sleep(200).then(page.heapMb));
  return Math.min(...readings);
}

/** Prints the figures of one view, and says whether they meet the target. */
function judge(view: string, traces: Trace[]): boolean {
  const frames = traces.flatMap((trace) => trace.frames);
  const seconds = traces.reduce((sum, trace) => sum + trace.seconds, 0);
  const rate = traces.reduce((sum, { messages }) => sum + messages, 0) / seconds;
  const times = [50, 95, 99].map((rank) => `p${rank} ${percentile(frames, rank / 100).toFixed(1)}`).join(', ');
  const rates = `${Math.round(frames.length / seconds)} frames and ${Math.round(rate)} messages a second`;
  console.log(
    `${view}: script a frame ${times} ms; ${rates}${rate < LEAST_MESSAGES_A_SECOND ? ', too few to count' : ''}`,
  );
  return rate >= LEAST_MESSAGES_A_SECOND && percentile(frames, 0.95) < BUDGET_MS;
}

async function measure(browser: Browser, url: string, { vehicles }: Entities): Promise<boolean> {
  const page = await openBarePage(browser, url);
  await page.until(`${FLEET_HEADING} && !document.querySelector('[aria-busy="true"]')`);
  const middle = (axis: 'lat' | 'lon') =>
    percentile(
      vehicles.map((vehicle) => vehicle[axis] ?? 0),
      0.5,
    );
  const places = [await page.evaluate<string>('location.hash'), `#${STREETS_ZOOM}/${middle('lat')}/${middle('lon')}`];
  const rounds: { traces: Trace[]; heapMb: number }[] = [];
  // The first is for the code to be compiled and the tiles to be loaded, and is left out.
  for (const round of range(1 + Math.round((minutes * 60) / ROUND_SECONDS))) {
    const endMs = Date.now() + ROUND_SECONDS * 1000;
    const traces = [];
    for (const place of places) {
      await page.evaluate(`location.hash = '${place}'`);
      await sleep(2_000);
      traces.push(await traceFrames(browser, TRACED_SECONDS));
    }
    const heapMb = await leastHeapMb(page);
    const p95s = traces.map(({ frames }) => percentile(frames, 0.95).toFixed(1)).join(' and ');
    const shown = await page.evaluate<string>(FLEET_HEADING);
    console.error(
      `Round ${round}: ${shown}, p95 ${p95s} ms, heap ${heapMb.toFixed(1)} MB, load ${at(loadavg(), 0).toFixed(1)}`,
    );
    if (round > 0) rounds.push({ traces, heapMb });
    await sleep(Math.max(0, endMs - Date.now()));
  }
  const verdicts = VIEWS.map((view, index) =>
    judge(
      view,
      rounds.map(({ traces }) => at(traces, index)),
    ),
  );
  const heaps = rounds.map(({ heapMb }) => heapMb);
  const fifth = Math.ceil(heaps.length / 5);
  const [first, last] = [Math.min(...heaps.slice(0, fifth)), Math.min(...heaps.slice(-fifth))];
  console.log(`Heap after collection: ${first.toFixed(1)} MB at first, ${last.toFixed(1)} MB at last`);
  return verdicts.every(Boolean) && last <= first * MOST_HEAP_GROWTH;
}

const clock = rushHourClock(1);
// Some of the fleet is always between trips.
const city = createCity({ lines: 125, vehicles: 1.1 * VEHICLES, keepPassedStops: false, lookAheadSeconds: 0 });
const { urls, close } = await serveCity({ city, clock });
const feeds = {
  trips: { url: urls.tripUpdates, interval: '1h' },
  positions: { url: urls.vehiclePositions, interval: '1h' },
};
const up = await startUp({ city: { areas: 'areas.json', feeds } }, { 'areas.json': JSON.stringify(city.districts) });
const browser = await launchBrowser();
try {
  const entities = await entitiesOf(`${up.url}/api/v1/networks/city`);
  const stream = await startBusyStream(up.url, entities, clock);
  const isMet = await measure(browser, `${stream.url}/networks/city/map`, entities).finally(stream.close);
  if (!isMet) process.exitCode = 1;
} finally {
  await browser.close();
  await up.stop();
  await close();
}
