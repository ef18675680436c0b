/** Runs a build of Linepulse as its users do: by its command, and over HTTP. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LINEPULSE, type RunningCommand, startLinepulse } from '../testing/cli.ts';
import { startFeedServer } from '../testing/feed-server.ts';
import { startMqttBroker } from '../testing/mqtt-broker.ts';
import { serverEvents } from '../testing/server-events.ts';
import { freePort } from '../testing/services/ports.ts';
import { startPostgres } from '../testing/services/postgres.ts';
import { startRedis } from '../testing/services/redis.ts';
import { type Consumer, FEEDS, type Network, type Row } from './fixture.ts';

const LINEPULSE_TOKEN = 'token-of-the-deployment';
const PATIENCE_MS = 60_000;
// The fixture grows older with every run, and none of it may expire.
const KEPT = ['positions', 'archive', 'windows', 'hourly', 'visits'];

export type Deployment = Awaited<ReturnType<typeof openDeployment>>;

/** Empty services, silent publishers and a config for two networks. Nothing of Linepulse runs yet. */
export async function openDeployment({ program = LINEPULSE, postgis = false } = {}) {
  const [postgres, redis] = [await startPostgres({ postgis }), await startRedis()];
  const [publisher, broker, port] = await Promise.all([startFeedServer(), startMqttBroker(), freePort()]);
  const dataDir = mkdtempSync(join(tmpdir(), 'linepulse-release-'));
  const url = `http://127.0.0.1:${port}`;
  const gtfs = publisher.url('/gtfs.zip');
  const feeds = Object.fromEntries(FEEDS.map((feed) => [feed, { url: publisher.url(`/${feed}`), interval: '1s' }]));
  const config = {
    networks: { city: { gtfs, feeds }, hfp: { gtfs, feeds: { hfp: { url: broker.url } } } },
    pipeline: { shards: 2 },
    retention: Object.fromEntries(KEPT.map((kind) => [kind, '100y'])),
    server: { port, basemap: 'off' },
  };
  writeFileSync(join(dataDir, 'linepulse.yaml'), JSON.stringify(config));
  const commands: RunningCommand[] = [];

  function start(args: string[], more: Record<string, string> = {}): RunningCommand {
    const env = {
      REDIS_URL: redis.url,
      DATABASE_URL: postgres.url,
      LINEPULSE_DATA_DIR: dataDir,
      LINEPULSE_TOKEN,
      ...more,
    };
    const command = startLinepulse(args, { cwd: dataDir, env, program });
    commands.push(command);
    return command;
  }

  /** Gives the standard output of a command that must succeed. */
  async function run(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await start(args).ended;
    if (code !== 0) throw new Error(`linepulse ${args.join(' ')} ended with ${code}:\n${stderr}`);
    return stdout;
  }

  async function get(path: string): Promise<string> {
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${LINEPULSE_TOKEN}` } });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return text;
  }

  /** A check that throws is tried again, as the API may not be listening yet. */
  async function until(what: string, check: () => unknown): Promise<void> {
    let cause: unknown;
    for (const endMs = Date.now() + PATIENCE_MS; Date.now() < endMs; await sleep(100)) {
      if (commands.some(({ output }) => output.code)) break;
      try {
        if (await check()) return;
      } catch (error) {
        cause = error;
      }
    }
    const logs = commands.map(({ output }) => output.stderr.slice(-2_000)).join('');
    throw new Error(`Gave up waiting for ${what}.\n${logs}`, { cause });
  }

  /** The sum of a metric over those of its series that contain a text. */
  async function metric(name: string, containing = ''): Promise<number> {
    const lines = (await get('/metrics')).split('\n');
    const series = lines.filter((line) => line.startsWith(`linepulse_${name}{`) && line.includes(containing));
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** Waits for each stage in turn to have nothing left. */
  async function drain(stages = ['inbox_entries', 'shard_lag_entries', 'outbox_rows']): Promise<void> {
    for (const stage of stages) await until(`${stage} to reach 0`, async () => (await metric(stage)) === 0);
  }

  const list = async (network: Network, path: string): Promise<Row[]> =>
    JSON.parse(await get(`/api/v1/networks/${network}/${path}`)).data;

  /** Applies the change stream up to `synced`. */
  async function follow(network: Network, from?: Consumer): Promise<Consumer & { kinds: string[] }> {
    const held = { ...from?.held };
    const kinds: string[] = [];
    const changes = `${url}/api/v1/networks/${network}/changes`;
    for await (const json of serverEvents(changes, from?.cursor, AbortSignal.timeout(PATIENCE_MS))) {
      const { kind, cursor, entity, feed, key, value } = JSON.parse(json);
      if (kind === 'synced') return { cursor, held, kinds };
      kinds.push(kind);
      if (kind === 'missing' || kind === 'removed') delete held[`${entity} ${feed} ${key}`];
      else if (value) held[`${entity} ${feed} ${key}`] = value;
    }
    throw new Error(`The change stream of ${network} ended before it was synced.`);
  }

  async function close(): Promise<void> {
    await Promise.all(commands.map((command) => command.stop('SIGKILL')));
    await Promise.all([postgres.stop(), redis.stop(), publisher.close(), broker.close()]);
    rmSync(dataDir, { recursive: true, force: true });
  }

  const places = { redisUrl: redis.url, databaseUrl: postgres.url, dataDir };
  return { ...places, program, url, publisher, broker, start, run, get, until, metric, drain, list, follow, close };
}
