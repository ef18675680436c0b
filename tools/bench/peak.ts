import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { at } from '@linepulse/base';
import { HOUR, isoTime, MINUTE, toSeconds } from '@linepulse/model';
import { Broker, readSourceStatus, readTimetableChecks } from '@linepulse/pipeline';
import { findRunningServices } from '@linepulse/services';
import type { HfpMessage } from '@linepulse/simulator';
import { Database } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { scratchFolder } from './harness/cache.ts';
import { percentile } from './harness/measure.ts';
import { processTree, sumOf } from './harness/processes.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { until } from './harness/rig.ts';
import { startUp } from './harness/up.ts';
import { backlogFigures, backlogSeconds } from './live/backlog.ts';
import { listen } from './live/listen.ts';
import { startMosquitto } from './live/mosquitto.ts';
import {
  cityFor,
  HELSINKI_PEAK,
  isPosition,
  packetsOf,
  secondsOf,
  spread,
  writeTimetableAround,
} from './live/traffic.ts';

const NETWORK = 'default';
/** Longer than any stage holds a position back on purpose. */
const LAST_WRITES_MS = 15_000;

const nameOf = ({ topic, time }: HfpMessage): string => `${topic.split('/').slice(7, 9).join('/')} ${isoTime(time)}`;

/** The built command, with nothing set but the feed and its timetable. */
async function startListening(defer: Defer, feedUrl: string, timetable: string) {
  const up = await startUp(defer, ['--feed', feedUrl, '--gtfs', timetable, '--data-dir', scratchFolder(defer)]);
  const [, folder = ''] = await up.prints(/Data +(.+)\n/);
  const services = await findRunningServices(folder);
  if (!services) throw new Error(`No services run in ${folder}`);
  const log = createLogger({ level: 'silent' });
  const broker = await Broker.open({ url: services.redisUrl, prefix: 'linepulse', log });
  const db = new Database(services.databaseUrl);
  defer(() => Promise.all([broker.close(), db.close()]));

  const url = `${up.origin}/api/v1/networks/${NETWORK}`;
  const { data } = (await (await fetch(`${url}/feeds`)).json()) as { data: { id: string }[] };
  const ref = { network: NETWORK, feed: at(data, 0).id };
  await until('the timetable', async () => Boolean((await readTimetableChecks(broker, NETWORK)).last));
  await until('the subscriber', async () => (await readSourceStatus(broker, ref)).failures === 0);
  return { url, ref, broker, db, processes: () => processTree(up.pid) };
}

const peak: Benchmark = async (defer, { minutes }) => {
  const city = cityFor(HELSINKI_PEAK);
  const timetable = join(scratchFolder(defer), 'gtfs');
  const length = Math.round(minutes * MINUTE);
  writeTimetableAround(timetable, city, toSeconds(Date.now()), toSeconds(Date.now()) + length + HOUR / 6);
  const mosquitto = await startMosquitto(defer);
  const { url, ref, broker, db, processes } = await startListening(defer, mosquitto.url, timetable);

  const sentAtMs = new Map<string, number>();
  const latencies: number[] = [];
  const lastValues = new Map<string, { time: string }>();
  let repeats = 0;
  await listen(defer, `${url}/changes`, (json) => {
    const { entity, kind, key, value } = JSON.parse(json.toString());
    if (entity !== 'vehicle' || (kind !== 'added' && kind !== 'changed')) return;
    const sentMs = sentAtMs.get(`${key} ${value.time}`);
    if (sentMs !== undefined) latencies.push(performance.now() - sentMs);
    // A vehicle is also sent again when what it takes from its trip changes.
    else if (lastValues.get(key)?.time !== value.time || isDeepStrictEqual(lastValues.get(key), value)) repeats++;
    lastValues.set(key, value);
    sentAtMs.delete(`${key} ${value.time}`);
  });

  const before = processes();
  const start = toSeconds(Date.now()) + 2;
  const backlogs: Promise<number>[] = [];
  let [published, positions] = [0, 0];
  for (const { time, messages } of secondsOf(city, start, start + length)) {
    for await (const bounds of spread(messages.length, time * 1000)) {
      const part = messages.slice(...bounds);
      for (const message of part.filter(isPosition)) sentAtMs.set(nameOf(message), performance.now());
      mosquitto.send(packetsOf(part));
    }
    published += messages.length;
    positions += messages.filter(isPosition).length;
    backlogs.push(backlogSeconds(broker, ref, published, HELSINKI_PEAK));
  }
  const after = processes();
  await sleep(LAST_WRITES_MS);
  const { count } = at(await db.query<{ count: number }>('SELECT count(*)::int FROM positions'), 0);

  const coreShareOf = (command: RegExp) => {
    const cpuMs = (usages: typeof before) =>
      sumOf(
        usages.filter((one) => command.test(one.command)),
        'cpuMs',
      );
    return (cpuMs(after) - cpuMs(before)) / length / 10;
  };
  const none = { unit: 'positions', target: { atMost: 0 } };
  return [
    { what: `Messages published for ${minutes} minutes`, value: published / length, unit: 'a second' },
    { what: 'Lost or repeated on the WebSocket', value: sentAtMs.size + repeats, ...none },
    { what: 'Lost or repeated in the database', value: Math.abs(positions - count), ...none },
    ...backlogFigures(await Promise.all(backlogs)),
    { what: 'From broker to WebSocket, p95', value: percentile(latencies, 0.95), unit: 'ms', target: { below: 1_000 } },
    { what: '  median', value: percentile(latencies, 0.5), unit: 'ms' },
    { what: '  longest', value: percentile(latencies, 1), unit: 'ms' },
    { what: 'Share of one core, all processes', value: coreShareOf(/./), unit: '%' },
    { what: '  of which Redis', value: coreShareOf(/^\S*(redis|valkey)-server/), unit: '%' },
    { what: '  of which the database', value: coreShareOf(/database\.js/), unit: '%' },
    { what: 'Memory at the end, all processes', value: sumOf(after, 'residentBytes') / 1e6, unit: 'MB' },
  ];
};

export default peak;
