import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { at, range } from '@linepulse/base';
import { HOUR, MINUTE } from '@linepulse/model';
import { readSourceStatus, readTimetableChecks } from '@linepulse/pipeline';
import { type Reply, startFeedServer } from '../../testing/feed-server.ts';
import { type Body, FeedMessage, POLL_SECONDS } from './inputs.ts';
import { cpuMsOf } from './measure.ts';
import { totalOf } from './processes.ts';
import type { Defer, Figure } from './report.ts';
import { benchConfig, type Installation, type Rig, until } from './rig.ts';

export const SNAPSHOTS_PER_WINDOW = (5 * MINUTE) / POLL_SECONDS;
// A run is as long as visits gather, so that it includes all that is done only now and then: the windows' ends, the merge
// of visits, and the storing of the actors' tables.
const RUN_SNAPSHOTS = 3 * SNAPSHOTS_PER_WINDOW;
const WARM_UP_SNAPSHOTS = 16;
const PROFILED_SNAPSHOTS = 15;
export const SNAPSHOTS = WARM_UP_SNAPSHOTS + RUN_SNAPSHOTS + PROFILED_SNAPSHOTS;

/** The bodies of a simulated feed, by what they are for. */
export const phasesOf = (bodies: Body[]) => ({
  warmUp: bodies.slice(0, WARM_UP_SNAPSHOTS),
  run: bodies.slice(WARM_UP_SNAPSHOTS, -PROFILED_SNAPSHOTS),
  profiled: bodies.slice(-PROFILED_SNAPSHOTS),
});

export const FEED = { network: 'country', feed: 'trips' };

/** An installation with one HTTP feed, whose publisher keeps each poll waiting until the benchmark has an answer. */
export interface PlayedFeed extends Installation {
  /** How far the workers' clock is ahead of the system's. */
  clockOffsetMs: number;
  /** Answers one poll, and waits until it is recorded. */
  answer(reply: Reply): Promise<void>;
  /** Gives every poll the same answer for a while, and says how many there were. */
  keepAnswering(reply: Reply, ms: number): Promise<number>;
  /** Takes each body from the publisher to the windows and the database. */
  play(bodies: Body[]): Promise<void>;
}

export async function installFeed(
  defer: Defer,
  rig: Rig,
  timetable: string | null,
  recording: Body[],
  { port = 0, hasArchive = true } = {},
): Promise<PlayedFeed> {
  const server = await startFeedServer();
  defer(server.close);
  const offers: Reply[] = [];
  const events = new EventEmitter();
  const url = server.serve('/trips.pb', async (request) => {
    while (offers.length === 0) await once(events, 'offer');
    const reply = request.isOpen && offers.shift();
    if (reply) events.emit('taken');
    return reply || { status: 503 };
  });

  // A clock that leapt from body to body would end the waiting poll's lease, and the body would be read twice.
  const clockOffsetMs = await rig.setClock(at(recording, recording.length - 1).time * 1000);
  const feeds = [{ kind: 'http' as const, id: FEED.feed, url, headers: {}, intervalSeconds: 1 }];
  const gtfs = timetable === null ? null : { location: timetable, headers: {} };
  const config = benchConfig([{ id: FEED.network, gtfs, feeds }], port);
  const installation = await rig.install(
    hasArchive ? config : { ...config, retention: { ...config.retention, archiveSeconds: 0 } },
  );

  async function answer(reply: Reply): Promise<void> {
    const status = () => readSourceStatus(installation.broker, FEED);
    // On a busy machine, a poll that has waited long may time out after it has taken the answer.
    do {
      const { polledAtMs } = await status();
      offers[0] = reply;
      // Asking Redis all the while would add to its time.
      const taken = once(events, 'taken');
      events.emit('offer');
      await taken;
      await until('a poll', async () => (await status()).polledAtMs !== polledAtMs);
    } while ((await status()).failures);
  }
  async function keepAnswering(reply: Reply, ms: number): Promise<number> {
    const offered = Math.ceil(ms / 1000) + 2;
    offers.push(...range(offered).map(() => reply));
    events.emit('offer');
    await sleep(ms);
    return offered - offers.splice(0).length;
  }
  async function play(bodies: Body[]): Promise<void> {
    for (const { bytes } of bodies) {
      await answer({ body: bytes });
      await installation.drained(FEED.network);
    }
  }
  async function stop(): Promise<void> {
    const stopped = installation.stop();
    server.dropConnections();
    await stopped;
  }

  // A poll is read against the timetable that was there when it began, so the one that waits must begin after it.
  const header = { gtfsRealtimeVersion: '2.0', timestamp: at(recording, 0).time - HOUR };
  const empty = { body: FeedMessage.encode({ header }).finish() };
  while (gtfs && !(await readTimetableChecks(installation.broker, FEED.network)).last) await answer(empty);
  await answer(empty);
  return { ...installation, clockOffsetMs, answer, keepAnswering, play, stop };
}

/** The CPU time for each body, of all processes and of a bare decode. The parts add up to `oursMs`. */
export async function measureBodies(feed: PlayedFeed, bodies: Body[], flush?: 'flush') {
  let decode = 0;
  // In turns, so that both sides meet the same moods of the machine. The workers' idle time meanwhile counts.
  const cpu = await feed.cpuOf(async () => {
    for (const body of bodies) {
      await feed.play([body]);
      decode += await cpuMsOf(() => FeedMessage.decode(body.bytes));
    }
    if (flush) await feed.drained(FEED.network, flush);
  });
  const each = (ms: number) => ms / bodies.length;
  return {
    ratio: totalOf(cpu) / decode,
    oursMs: each(totalOf(cpu)),
    decodeMs: each(decode),
    workers: each(cpu.workers),
    threads: each(cpu.threads),
    redis: each(cpu.redis),
    database: each(cpu.database),
  };
}

/** @param row what the table's row has besides its figure, or in place of the usual */
export const cpuFigures = (
  measured: Awaited<ReturnType<typeof measureBodies>>,
  row: Partial<Figure> = {},
): Figure[] => [
  {
    what: 'CPU of a snapshot beside a bare decode',
    value: measured.ratio,
    unit: '×',
    target: { atMost: 1 },
    cpu: measured,
    ...row,
  },
  { what: '  all processes', value: measured.oursMs, unit: 'ms' },
  { what: '  bare FeedMessage.decode', value: measured.decodeMs, unit: 'ms' },
];
