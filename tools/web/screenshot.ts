// Makes the README's picture: the simulated city as `npm start` shows it, with one journey open.

import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Network, Vehicle } from '@linepulse/api/answers';
import { launchBrowser, openPage, untilSettled } from './browser.ts';
import { startUp } from './up.ts';

const CAUGHT_UP_MS = 20_000;
const path = fileURLToPath(new URL('../../docs/screenshot.png', import.meta.url));

/** The city plays its last hour first. */
async function untilCaughtUp(url: string): Promise<void> {
  for (;;) {
    const { latestTime }: Network = await (await fetch(`${url}/api/v1/networks/simulated`)).json();
    if (latestTime && Date.now() - Date.parse(latestTime) < CAUGHT_UP_MS) return;
    await sleep(1_000);
  }
}

/** One that is on the move, with a long trail behind it. */
async function vehicleToShow(url: string): Promise<Vehicle | undefined> {
  const list = async <Row>(path: string): Promise<Row[]> =>
    (await (await fetch(`${url}/api/v1/networks/simulated/${path}`)).json()).data;
  let best: { vehicle: Vehicle; points: number } | undefined;
  for (const vehicle of await list<Vehicle>('vehicles')) {
    const points = vehicle.speed && vehicle.delay ? (await list(`vehicles/${vehicle.id}/trail`)).length : 0;
    if (points > (best?.points ?? 0)) best = { vehicle, points };
  }
  return best?.vehicle;
}

const browser = await launchBrowser();
const up = await startUp();
try {
  await untilCaughtUp(up.url);
  const vehicle = await vehicleToShow(up.url);
  const page = await openPage(browser);
  await page.goto(`${up.url}/networks/simulated/map?vehicle=${vehicle?.feed}/${vehicle?.id}`);
  await page.getByText('Trail since').waitFor();
  await untilSettled(page);
  await page.screenshot({ path });
  console.log(path);
} finally {
  await browser.close();
  await up.stop();
}
