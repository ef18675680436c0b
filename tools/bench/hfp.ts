import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@linepulse/base';
import { readSourceStatus, readTimetableChecks } from '@linepulse/pipeline';
import { Database } from '@linepulse/store';
import { totalOf } from './harness/processes.ts';
import type { Benchmark, Defer } from './harness/report.ts';
import { benchConfig, startRig, until } from './harness/rig.ts';
import { backlogFigures, backlogSeconds, diffedMessages } from './live/backlog.ts';
import { type Mosquitto, startMosquitto } from './live/mosquitto.ts';
import { recordedTraffic, spread, type Traffic } from './live/traffic.ts';

const START = Date.parse('2027-03-10T07:00:00Z') / 1000;
const FEED = { network: 'city', feed: 'hfp' };
/** Long enough for all that is done only now and then, such as storing the actors' tables, to have been compiled. */
const WARM_UP_SECONDS = 35;
/** Nothing is published for this long after the warm-up, so that none of its work is left to be counted. */
const PAUSE_SECONDS = 15;
/** One span, since pauses between several would hide a backlog. */
const MEASURED_SECONDS = 60;
const PROFILED_SECONDS = 10;
const STANDSTILL_MS = 20_000;

type Seconds = Traffic['seconds'];
const total = (seconds: Seconds, field: 'messages' | 'positions') => seconds.reduce((sum, one) => sum + one[field], 0);

async function publish(mosquitto: Mosquitto, traffic: Traffic, seconds: Seconds, startMs: number, after = () => {}) {
  for (const [index, { time }] of seconds.entries()) {
    const packets = traffic.packetsAt(time);
    for await (const part of spread(packets.length, startMs + index * 1000)) mosquitto.send(packets.subarray(...part));
    after();
  }
}

/** Gives the means to ask it how many messages it has had, and what they cost. */
async function startBareClient(defer: Defer, mosquitto: Mosquitto) {
  const child = fork(new URL('live/bare-client.ts', import.meta.url), [mosquitto.url]);
  defer(() => child.kill());
  await once(child, 'message');
  return async (): Promise<{ messages: number; cpuMs: number }> => {
    child.send('usage');
    return (await once(child, 'message'))[0];
  };
}

const hfp: Benchmark = async (defer, { rate }) => {
  const length = WARM_UP_SECONDS + PAUSE_SECONDS + MEASURED_SECONDS;
  const traffic = await recordedTraffic(rate, START, length + PROFILED_SECONDS);
  const seconds = traffic.seconds.slice(0, length).toSpliced(WARM_UP_SECONDS, PAUSE_SECONDS);
  const mosquitto = await startMosquitto(defer);
  // It listens beside the workers, so that both sides meet the same moods of the machine.
  const bareUsage = await startBareClient(defer, mosquitto);

  const rig = await startRig(defer);
  await rig.setClock((START - 600) * 1000);
  const feed = { kind: 'mqtt' as const, id: FEED.feed, url: mosquitto.url, topics: ['/hfp/#'] };
  const feeds = [{ ...feed, username: null, password: null }];
  const gtfs = { location: traffic.timetable, headers: {} };
  const { broker, databaseUrl, cpuOf, profile, drained, stop } = await rig.install(
    benchConfig([{ id: FEED.network, gtfs, feeds }]),
  );
  defer(stop);
  await until('the timetable', async () => Boolean((await readTimetableChecks(broker, FEED.network)).last));
  await until('the subscriber', async () => (await readSourceStatus(broker, FEED)).failures === 0);

  await rig.setClock(START * 1000);
  const startMs = Date.now();
  const backlogs: Promise<number>[] = [];
  const sampleBacklog = () =>
    backlogs.push(backlogSeconds(broker, FEED, total(seconds.slice(0, backlogs.length + 1), 'messages'), rate));
  const play = (from: number, to: number) =>
    publish(
      mosquitto,
      traffic,
      seconds.slice(from, to),
      startMs + (at(seconds, from).time - START) * 1000,
      sampleBacklog,
    );
  const catchUp = async () => {
    // Messages that were lost never come, so a long standstill ends the wait too.
    let last = { count: 0, atMs: Date.now() };
    await until('the differ', async () => {
      const count = await diffedMessages(broker, FEED);
      if (count > last.count) last = { count, atMs: Date.now() };
      return count >= total(seconds, 'messages') || Date.now() - last.atMs > STANDSTILL_MS;
    });
    await drained(FEED.network, 'flush');
  };
  const db = new Database(databaseUrl);
  defer(() => db.close());
  await play(0, WARM_UP_SECONDS);
  const pause = sleep(startMs + (WARM_UP_SECONDS + PAUSE_SECONDS) * 1000 - Date.now());
  // So that no row of the warm-up is written while the rest is measured.
  await Promise.all([pause, sleep((PAUSE_SECONDS - 3) * 1000).then(() => drained(FEED.network, 'flush'))]);
  const bareBefore = await bareUsage();
  const cpu = await cpuOf(async () => {
    await play(WARM_UP_SECONDS, seconds.length);
    await catchUp();
  });

  const bareAfter = await bareUsage();
  const bare = (1000 * (bareAfter.cpuMs - bareBefore.cpuMs)) / (bareAfter.messages - bareBefore.messages);

  const { count } = at(await db.query<{ count: number }>('SELECT count(*)::int FROM positions'), 0);
  const measured = total(seconds.slice(WARM_UP_SECONDS), 'messages');
  const each = (cpuMs: number) => (1000 * cpuMs) / measured;
  const lost = Math.abs(total(seconds, 'positions') - count);
  const playMore = async () => {
    await rig.setClock((START + length) * 1000);
    await publish(mosquitto, traffic, traffic.seconds.slice(length), Date.now());
  };
  return [
    {
      what: `HFP at ${rate.toLocaleString('en')} messages a second, beside a bare client`,
      value: each(totalOf(cpu)) / bare,
      unit: '×',
      target: { atMost: 4 },
      cpu,
      profile: () => profile(playMore),
    },
    { what: '  a message, in all processes', value: each(totalOf(cpu)), unit: 'µs' },
    { what: '  bare mqtt client with JSON.parse', value: bare, unit: 'µs' },
    { what: 'HFP positions lost or stored twice', value: lost, unit: '', target: { atMost: 0 } },
    { what: 'Messages published', value: measured / MEASURED_SECONDS, unit: 'a second' },
    ...backlogFigures((await Promise.all(backlogs)).slice(WARM_UP_SECONDS)).map(({ target: _, ...figure }) => figure),
  ];
};

export default hfp;
