/**
 * Makes the fixture and the record of interfaces from a built checkout of the release, commit c83edcf:
 *
 *     npx tsx tools/release/make-fixture.ts CHECKOUT
 */
import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import bindings from 'gtfs-realtime-bindings';
import { Redis } from 'ioredis';
import pg from 'pg';
import { query } from '../testing/embedded.ts';
import { type Deployment, openDeployment } from './deployment.ts';
import { dumpArchive, dumpDatabase, dumpRedis } from './dump.ts';
import {
  type Answers,
  FEEDS,
  type Feed,
  KILLED,
  NETWORKS,
  OPEN_WINDOW,
  timeOf,
  toBytes,
  writePart,
} from './fixture.ts';
import { RECORD, readInterfaces } from './interfaces.ts';
import {
  AREAS,
  catchUp,
  feedMessages,
  feedSnapshots,
  POSITIONS,
  QUALITY,
  replayWindows,
  VISITS,
  WINDOWS,
  windowLines,
} from './resume.ts';

/** The release's own simulator, since today's may have changed. */
interface City {
  timetableZip(year: number): Uint8Array;
  tripUpdates(time: number): Uint8Array;
  vehiclePositions(time: number): Uint8Array;
  alerts(time: number): Uint8Array;
  hfpMessages(from: number, to: number): Iterable<{ topic: string; payload: string }>;
}

const POLL_SECONDS = 30;
const STEP_SECONDS = 15;

const checkout = resolve(process.argv[2] ?? assert.fail('Name a built checkout of the release'));
const program = join(checkout, 'dist/apps/cli/linepulse.js');
const simulator = await import(pathToFileURL(join(checkout, 'libs/simulator/src/index.ts')).href);
const city: City = simulator.createCity({ seed: 1, lines: 5, vehicles: 10 });

const times = (first: number, last: number, step: number) =>
  Array.from({ length: (last - first) / step + 1 }, (_, index) => first + index * step);

/** The release keeps a snapshot of over 128 KiB under a key of its own, and so small a city needs help to make one. */
function withLongAlerts(time: number): Uint8Array {
  const { FeedMessage } = bindings.transit_realtime;
  const message = FeedMessage.decode(city.alerts(time));
  for (const number of times(1, 40, 1)) {
    const descriptionText = { translation: [{ text: `Notice ${number}. ${'Mind the gap. '.repeat(250)}` }] };
    message.entity.push({ id: `notice-${number}`, alert: { informedEntity: [{ routeType: 3 }], descriptionText } });
  }
  return FeedMessage.encode(message).finish();
}

const BODIES: Record<Feed, (time: number) => Uint8Array> = {
  trips: (time) => city.tripUpdates(time),
  vehicles: (time) => city.vehiclePositions(time),
  alerts: (time) => (time >= KILLED.aggregator ? withLongAlerts(time) : city.alerts(time)),
};

/** Every stop event of the step that ends at a time, but only one position for each vehicle. */
const messagesUpTo = (time: number) =>
  [...city.hfpMessages(time - STEP_SECONDS + 1, time + 1)]
    .map(({ topic, payload }) => ({ topic, body: payload }))
    .filter(({ body }) => (JSON.parse(body).VP?.tsi ?? time) === time);

async function runAndKill(deployment: Deployment): Promise<void> {
  const { publisher, broker, until, metric, drain, dataDir, databaseUrl } = deployment;
  const CLOCK_FILE = join(dataDir, 'clock.json');
  function setClock(time: number): void {
    writeFileSync(`${CLOCK_FILE}.new`, JSON.stringify({ timeMs: time * 1000, setAtMs: Date.now() }));
    renameSync(`${CLOCK_FILE}.new`, CLOCK_FILE);
  }
  const env = { CLOCK_FILE, NODE_OPTIONS: `--import=${new URL('stepped-clock.js', import.meta.url)}` };
  const start = (role: string) => deployment.start(['worker', role], env);
  // Three hours are touched, so that one hour's quality is stored, one waits in the outbox and one is open.
  const early = times(timeOf('06:59:00'), timeOf('06:59:30'), STEP_SECONDS);
  const steps = [...early, ...times(timeOf('07:54:00'), KILLED.subscriber, STEP_SECONDS)];
  const serve = (feed: Feed, time: number) => publisher.serve(`/${feed}`, { body: BODIES[feed](time) });

  setClock(timeOf('06:58:45'));
  publisher.serve('/gtfs.zip', { body: city.timetableZip(2026) });
  for (const feed of FEEDS) serve(feed, timeOf('06:58:30'));
  const [api, fetcher, differ] = [start('api'), start('fetcher'), start('differ')];
  const [aggregator, archiver] = [start('aggregator'), start('archiver')];
  await until('the timetables', async () => (await query(databaseUrl, 'SELECT FROM timetable_releases')).length === 2);
  const subscriber = start('subscriber');
  await until('a subscription', () => broker.subscriptions().length > 0);
  const lock = new pg.Client(databaseUrl);
  await lock.connect();
  const redis = new Redis(deployment.redisUrl);

  async function poll(feed: Feed, time: number): Promise<void> {
    const accepted = () => metric('polls_total', `feed="${feed}",result="accepted"`);
    const before = await accepted();
    serve(feed, time);
    await until(`a poll of ${feed}`, async () => (await accepted()) > before);
  }

  /** A journal is emptied every few steps. If that has just happened, another step is made before the kill. */
  async function fillJournal(key: string, stages: string[], step: (seconds: number) => Promise<void>): Promise<void> {
    for (let seconds = 1; !(await redis.exists(`linepulse:${key}:journal`)); seconds++) {
      assert(seconds < 5, `${key} keeps no journal`);
      await step(seconds);
      await sleep(700);
      await drain(stages);
    }
  }

  for (const time of steps) {
    setClock(time);
    await broker.publish(messagesUpTo(time));
    if (time % POLL_SECONDS === 0 && time <= KILLED.fetcher) await Promise.all(FEEDS.map((feed) => poll(feed, time)));
    await sleep(700);
    if (time <= KILLED.differ) await drain(['inbox_entries']);
    if (time <= KILLED.aggregator) await drain(['shard_lag_entries']);
    if (time === KILLED.writer) {
      await drain();
      // The writer shares its process with the shards, so it is held up here and dies with them.
      await lock.query('BEGIN; LOCK window_spans, arriving_visits, arriving_positions, feed_quality IN SHARE MODE');
    }
    if (time === KILLED.aggregator) {
      const stages = ['inbox_entries', 'shard_lag_entries'];
      await fillJournal('{city}:shard:0', stages, (seconds) => poll('vehicles', time + seconds));
      await fillJournal('{hfp}:shard:0', stages, (seconds) => broker.publish(messagesUpTo(time + seconds)));
      await Promise.all([aggregator.stop('SIGKILL'), archiver.stop('SIGKILL')]);
      const { rows } = await lock.query('SELECT DISTINCT pid FROM pg_locks WHERE NOT granted');
      for (const { pid } of rows) await lock.query('SELECT pg_terminate_backend($1, 5000)', [pid]);
      await lock.end();
      writePart('consumers', { city: await deployment.follow('city'), hfp: await deployment.follow('hfp') });
    }
    if (time === KILLED.differ) {
      for (const feed of FEEDS) {
        await fillJournal(`{city}:feed:${feed}`, ['inbox_entries'], (seconds) => poll(feed, time + seconds));
      }
      await differ.stop('SIGKILL');
    }
    if (time === KILLED.fetcher) await fetcher.stop('SIGKILL');
  }
  redis.disconnect();
  await Promise.all([subscriber.stop('SIGKILL'), api.stop('SIGKILL')]);
}

async function saveRemains({ redisUrl, databaseUrl, dataDir }: Deployment): Promise<void> {
  const [redis, files] = [await dumpRedis(redisUrl), dumpArchive(dataDir)];
  for (const network of NETWORKS) {
    const filled = redis.filter(([name, , option]) => name !== 'PEXPIRE' && option !== 'MAXLEN').map(([, key]) => key);
    const inFlight = ['feed:.*:inbox', 'feed:.*:journal', 'shard:.*:journal', 'outbox', 'samples:.*', 'archive'];
    const blobs = network === 'city' ? ['parcel:.*', 'feed:.*:journal:\\d+'] : [];
    for (const name of [...inFlight, ...blobs, 'changes', 'trail:.*', 'areas:.*']) {
      const pattern = new RegExp(`^linepulse:\\{${network}\\}:${name}$`);
      assert(
        filled.some((key) => pattern.test(key ?? '')),
        `Nothing was caught in ${pattern}`,
      );
    }
    const tables = ['window_spans', 'observed_trips', 'arriving_visits', 'arriving_positions', 'settled_positions'];
    for (const table of [...tables, 'feed_quality']) {
      const rows = await query(databaseUrl, `SELECT FROM ${table} WHERE network = '${network}'`);
      assert(rows.length > 0, `${table} has nothing of ${network}`);
    }
    // A segment is open only while it is being written, which no kill can be timed to hit. This is what it would leave.
    const [name, bytes] =
      Object.entries(files).findLast(([path]) => path.startsWith(`archive/${network}/2026`)) ?? assert.fail(network);
    files[`${name}.00000000-0000-4000-8000-000000000000.partial`] = bytes.slice(0, bytes.length / 2);
  }
  writePart('redis', redis);
  writePart('files', files);
  writePart('database', await dumpDatabase(databaseUrl));

  const polls = times(KILLED.fetcher + POLL_SECONDS, OPEN_WINDOW.end, POLL_SECONDS);
  const bodies = (feed: Feed) => polls.map((time) => toBytes(BODIES[feed](time)));
  writePart('later', {
    snapshots: { trips: bodies('trips'), vehicles: bodies('vehicles'), alerts: bodies('alerts') },
    messages: messagesUpTo(KILLED.subscriber + STEP_SECONDS),
  });
}

async function saveAnswers(deployment: Deployment): Promise<void> {
  const ask = async (answers: Answers, paths: string[], networks: readonly (keyof Answers)[] = NETWORKS) => {
    for (const network of networks)
      for (const path of paths) answers[network][path] = await deployment.list(network, path);
  };
  const caughtUp: Answers = { city: {}, hfp: {} };
  const final: Answers = { city: {}, hfp: {} };
  const { archiver } = await catchUp(deployment);
  await ask(caughtUp, ['lines', 'stops', 'trips', 'vehicles', 'alerts', AREAS, QUALITY, POSITIONS, VISITS]);
  for (const network of NETWORKS) {
    const vehicles = caughtUp[network].vehicles ?? [];
    const trails = vehicles.map(({ id }) => `vehicles/${encodeURIComponent(String(id))}/trail`);
    await ask(caughtUp, trails, [network]);
  }
  await feedSnapshots(deployment);
  await feedMessages(deployment);
  await ask(final, [...WINDOWS, POSITIONS, VISITS]);
  await archiver.stop();
  // A replay is a run of the same bodies with no kill in it.
  for (const network of NETWORKS) {
    const rows = WINDOWS.flatMap((path) => final[network][path] ?? []);
    assert.deepEqual(windowLines(rows), windowLines(await replayWindows(deployment, network)));
  }
  writePart('answers', { caughtUp, final });
}

async function withRelease(work: (deployment: Deployment) => Promise<void>): Promise<void> {
  const deployment = await openDeployment({ program, postgis: true });
  await work(deployment).finally(deployment.close);
}

await withRelease(async (deployment) => {
  await runAndKill(deployment);
  await saveRemains(deployment);
});
await withRelease(saveAnswers);
await withRelease(async (deployment) => writeFileSync(RECORD, `${(await readInterfaces(deployment)).join('\n')}\n`));
