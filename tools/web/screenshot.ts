// Makes the README's picture: the simulated city as `npm start` shows it, with one journey open.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Network, Vehicle } from '@linepulse/api/answers';
import { launchBrowser, openPage, untilSettled } from './browser.ts';
import { getAnswer, startUp } from './up.ts';

const CAUGHT_UP_MS = 20_000;
const CANDIDATES = 25;
const path = fileURLToPath(new URL('../../docs/screenshot.png', import.meta.url));

/** The city plays its last hour first. */
async function untilCaughtUp(api: string): Promise<void> {
  const lagMs = async () => Date.now() - Date.parse((await getAnswer<Network>(api)).latestTime ?? '1970');
  while ((await lagMs()) > CAUGHT_UP_MS) await sleep(1_000);
}

/** One that is on the move and a little late, with a long trail behind it. */
async function vehicleToShow(api: string): Promise<Vehicle | undefined> {
  const { data: vehicles } = await getAnswer<{ data: Vehicle[] }>(`${api}/vehicles`);
  let best: { vehicle: Vehicle; points: number } | undefined;
  for (const vehicle of vehicles.filter(({ speed, delay }) => speed && delay && delay > 120).slice(0, CANDIDATES)) {
    const { data: trail } = await getAnswer<{ data: unknown[] }>(
      `${api}/vehicles/${encodeURIComponent(vehicle.id)}/trail`,
    );
    // One that nears its last stop may start a new trail before the picture is taken.
    if (trail.length > (best?.points ?? 0) && vehicle.stopName !== vehicle.headsign)
      best = { vehicle, points: trail.length };
  }
  return best?.vehicle;
}

const up = await startUp();
const browser = await launchBrowser();
try {
  const api = `${up.url}/api/v1/networks/simulated`;
  await untilCaughtUp(api);
  const vehicle = await vehicleToShow(api);
  const page = await openPage(browser, { viewport: { width: 1_280, height: 780 } });
  // A link with no place of its own would move in on the vehicle.
  await page.goto(`${up.url}/networks/simulated/map`);
  await untilSettled(page);
  if (vehicle) await page.goto(page.url().replace('#', `?vehicle=${vehicle.feed}/${vehicle.id}#`));
  if (vehicle) await page.getByText('Trail since').waitFor();
  await untilSettled(page);
  await page.screenshot({ path });
  console.log(path);
} finally {
  await browser.close();
  await up.stop();
}
