import { join } from 'node:path';
import { ROLE_NAMES } from '@linepulse/cli';
import { loadConfig } from '@linepulse/config';
import { expect, it, onTestFinished } from 'vitest';
import { serveApi } from '../testing/api.ts';
import { startLinepulse } from '../testing/cli.ts';
import { useRuntimes } from '../testing/runtime.ts';
import { alertQueries, CHECKOUT, dashboardQueries, readYaml } from './files.ts';

const runtimes = useRuntimes();

type Services = Record<string, { command?: string; ports?: string[]; healthcheck?: unknown }>;
const services = Object.entries(readYaml<{ services: Services }>('docker-compose.yml').services);

it('runs every role under its own name, and no other', () => {
  const roles = services.flatMap(([name, { command }]) => (command?.startsWith('worker ') ? { name, command } : []));
  expect(roles.map(({ name }) => name).sort()).toEqual(ROLE_NAMES.toSorted());
  for (const { name, command } of roles) expect(command.split(' ')[1]).toBe(name);
});

it('checks the health of every service, and publishes on loopback only', () => {
  expect(services.filter(([, { healthcheck }]) => !healthcheck)).toEqual([]);
  for (const port of services.flatMap(([, { ports = [] }]) => ports)) expect(port).toMatch(/^127\.0\.0\.1:/);
});

it('asks only for metrics that exist', async () => {
  const api = await serveApi(await runtimes.open());
  const served = (await (await api.fetch('/metrics')).text()).match(/(?<=^# TYPE )\w+/gm);
  const asked = [...dashboardQueries(), ...alertQueries()].join().match(/linepulse_\w+/g);
  expect(asked?.filter((name) => !served?.includes(name))).toEqual([]);
});

it('follows what `simulate` publishes, labelled as simulated', async () => {
  const { networks } = loadConfig(join(CHECKOUT, 'deploy/simulated.yaml'), {});
  expect(networks).toMatchObject([{ id: 'simulated', origin: 'simulated' }]);
  const city = startLinepulse(['simulate']);
  onTestFinished(async () => void (await city.stop()));
  const [origin] = await city.prints(/http:\/\/127\.0\.0\.1:\d+/);
  const urls = networks.flatMap(({ gtfs, feeds }) => [
    gtfs?.location,
    ...feeds.map((feed) => 'url' in feed && feed.url),
  ]);
  for (const url of urls) expect((await fetch(origin + new URL(String(url)).pathname)).status).toBe(200);
});
