// The live map under 5,000 vehicles that each report every second, through the real pipeline.
import { parseArgs } from 'node:util';
import { serveCity } from '@linepulse/cli';
import { at, range } from '@linepulse/model';
import { createCity } from '@linepulse/simulator';
import type { Page } from 'playwright-core';
import { launchBrowser, openPage, untilSettled } from './browser.ts';
import { traceFrames } from './frames.ts';
import { rushHourClock, startUp } from './up.ts';

const BUDGET_MS = 8;
/** With fewer, the machine could not keep the pipeline going, and the page was not put to the test. */
const LEAST_MESSAGES_A_SECOND = 4_500;
const MOST_HEAP_GROWTH = 1.15;
/** The city's vehicles report every five seconds. */
const PACE = 5;
const ROUND_SECONDS = 30;
const TRACED_SECONDS = 10;

const minutes = Number(parseArgs({ options: { minutes: { type: 'string', default: '10' } } }).values.minutes);
if (!(minutes >= 1)) throw new Error('--minutes takes a number, 1 or more');

const percentile = (values: number[], share: number) =>
  at(
    values.toSorted((a, b) => a - b),
    Math.ceil(values.length * share) - 1,
  );

async function measure(page: Page) {
  const session = await page.context().newCDPSession(page);
  const rounds = [];
  for (const round of range(Math.round((minutes * 60) / ROUND_SECONDS))) {
    const endMs = Date.now() + ROUND_SECONDS * 1000;
    const { frames, messages } = await traceFrames(page, TRACED_SECONDS);
    await page.waitForTimeout(Math.max(0, endMs - Date.now()));
    await session.send('HeapProfiler.collectGarbage');
    const heapMb = (await session.send('Runtime.getHeapUsage')).usedSize / 1e6;
    const vehicles = await page.locator('.fleet h2').innerText();
    const rates = `${Math.round(messages / TRACED_SECONDS)} messages/s, ${Math.round(frames.length / TRACED_SECONDS)} frames/s`;
    console.error(
      `${(round + 1) * ROUND_SECONDS} s: ${vehicles}, ${rates}, p95 ${percentile(frames, 0.95).toFixed(1)} ms, heap ${heapMb.toFixed(1)} MB`,
    );
    rounds.push({ frames, heapMb, messages });
  }
  return rounds;
}

const city = createCity({
  lines: 125,
  vehicles: 5_000,
  quietNights: false,
  keepPassedStops: false,
  lookAheadSeconds: 0,
});
const { urls, close } = await serveCity({ city, clock: rushHourClock(PACE) });
const browser = await launchBrowser();
const feeds = {
  trips: { url: urls.tripUpdates, interval: '15s' },
  positions: { url: urls.vehiclePositions, interval: '1s' },
};
const up = await startUp({ city: { areas: 'areas.json', feeds } }, { 'areas.json': JSON.stringify(city.districts) });
try {
  const page = await openPage(browser);
  await page.goto(`${up.url}/networks/city/map`);
  await page.getByRole('heading', { name: /,\d{3} vehicles/ }).waitFor();
  await untilSettled(page);
  // The first trips have yet to arrive, and the code to be compiled.
  await page.waitForTimeout(ROUND_SECONDS * 1000);

  const rounds = await measure(page);
  const frames = rounds.flatMap((round) => round.frames);
  const [p50, p95, p99] = [percentile(frames, 0.5), percentile(frames, 0.95), percentile(frames, 0.99)];
  const [first, last] = [at(rounds, 0).heapMb, at(rounds, rounds.length - 1).heapMb];
  console.log(
    `Script in each of ${frames.length} frames: p50 ${p50.toFixed(1)}, p95 ${p95.toFixed(1)}, p99 ${p99.toFixed(1)} ms`,
  );
  console.log(`Heap after collection: ${first.toFixed(1)} MB at first, ${last.toFixed(1)} MB at last`);
  const rate = rounds.reduce((sum, { messages }) => sum + messages, 0) / (rounds.length * TRACED_SECONDS);
  console.log(
    `Messages: ${Math.round(rate)} a second${rate < LEAST_MESSAGES_A_SECOND ? ', too few for this run to count' : ''}`,
  );
  if (rate < LEAST_MESSAGES_A_SECOND || p95 >= BUDGET_MS || last > first * MOST_HEAP_GROWTH) process.exitCode = 1;
} finally {
  await browser.close();
  await up.stop();
  await close();
}
