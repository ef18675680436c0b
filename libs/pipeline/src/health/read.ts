import { getOrCreate } from '@linepulse/base';
import type { FeedConfig, NetworkConfig } from '@linepulse/config';
import { readStream } from '@linepulse/engine';
import { readArchiveStatus } from '../archive-inbox.ts';
import { QUEUE_NAMES, type QueueName } from '../broker.ts';
import { readDifferStatus } from '../differ-status.ts';
import { readGaps } from '../listening.ts';
import { OFFSET, Offsets } from '../offsets.ts';
import type { Runtime } from '../runtime.ts';
import { readSetAside } from '../set-aside.ts';
import { readSourceStatus } from '../source-status.ts';
import type { Statistic } from '../statistic.ts';
import { readStorageFact } from '../storage-status.ts';
import { readBacklogs, readWriterCaughtUpMs } from '../writing.ts';
import type { FeedFacts, HealthFacts, ServiceFault, TimetableFacts } from './core/facts.ts';
import { GAPS_SHOWN, type Health, judgeHealth } from './core/judge.ts';
import { lastingDatabaseFault, redisFault } from './services.ts';

const QUEUES_ON_THE_WAY: QueueName[] = ['poll', 'diff', 'aggregate', 'write'];
/** Pausing one of these holds messages back, and does the data no harm. */
const QUEUES_OF_WEBHOOKS: QueueName[] = ['notify', 'webhook'];

const SET_ASIDE_READ = 20;

type Fault = Omit<ServiceFault, 'sinceMs'> & { sinceMs?: number };

async function pausedQueues({ broker }: Runtime): Promise<Fault[]> {
  const faults = QUEUE_NAMES.map(async (name): Promise<Fault[]> => {
    const queues = await broker.queuesOf(name);
    const arePaused = await Promise.all(queues.map((queue) => queue.isPaused()));
    const paused = queues.filter((_, index) => arePaused[index]).map((queue) => queue.name);
    if (paused.length === 0) return [];
    const message = `The queue ${paused.join(' and the queue ')} is paused.`;
    const state = QUEUES_ON_THE_WAY.includes(name) ? 'blocked' : QUEUES_OF_WEBHOOKS.includes(name) ? null : 'degraded';
    return [{ code: `${name}-queue-paused`, message, advice: 'Resume it in Bull Board.', state }];
  });
  return (await Promise.all(faults)).flat();
}

const inWords = (bytes: number): string =>
  bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

const CAP_OUTCOMES = {
  near: 'Old positions and raw bodies will soon be given up early.',
  dropping: 'Old positions and raw bodies are being given up early.',
  passed: 'Only visits and windows are left, and they are kept all the same.',
};

async function storageFaults({ broker }: Runtime): Promise<Fault[]> {
  const [pause, cap] = await Promise.all([readStorageFact(broker, 'diskPause'), readStorageFact(broker, 'cap')]);
  const faults: Fault[] = [];
  if (pause) {
    const message = `The disk has only ${inWords(pause.freeBytes)} free, so no feed is being read.`;
    const advice = `Make room. Linepulse goes on by itself once ${inWords(pause.neededBytes)} is free.`;
    faults.push({ code: 'disk-full', message, advice, state: 'paused', sinceMs: pause.sinceMs });
  }
  if (cap) {
    const message = `The data takes ${inWords(cap.usedBytes)}, and its cap is ${inWords(cap.capBytes)}. ${CAP_OUTCOMES[cap.state]}`;
    faults.push({
      code: `disk-cap-${cap.state}`,
      message,
      advice: 'Raise retention.disk, or keep history for less long.',
      state: null,
    });
  }
  return faults;
}

/** Nothing can be noted in a service that is failing, so each process remembers when it first saw a fault. */
const firstSeenMs = new WeakMap<object, Map<string, number>>();
const firstJudgedMs = new WeakMap<object, number>();

async function readServiceFaults(runtime: Runtime): Promise<ServiceFault[]> {
  const [ofRedis, ofDatabase] = await Promise.all([redisFault(runtime), lastingDatabaseFault(runtime)]);
  const faults = [ofRedis, ofDatabase].flatMap((fault): Fault[] => (fault ? [{ ...fault, state: 'blocked' }] : []));
  if (!ofRedis) faults.push(...(await Promise.all([pausedQueues(runtime), storageFaults(runtime)])).flat());
  const seen = new Map(firstSeenMs.get(runtime.broker));
  const dated = faults.map((fault) => ({ sinceMs: getOrCreate(seen, fault.code, runtime.clock), ...fault }));
  firstSeenMs.set(runtime.broker, new Map(dated.map(({ code, sinceMs }) => [code, sinceMs])));
  return dated;
}

/** The facts of a feed that nothing is known of yet. */
export function newFeedFacts(feed: FeedConfig): FeedFacts {
  const file = feed.kind === 'http' ? new URL(feed.url).pathname.split('/').at(-1) : '';
  return {
    id: feed.id,
    kind: feed.kind,
    name: `${feed.id} ${file}`,
    source: {},
    hasHeld: [],
    unreadSinceMs: null,
    gaps: [],
  };
}

/** The facts of a network in which nothing waits. */
export function newHealthFacts({ origin, feeds }: NetworkConfig, nowMs: number): HealthFacts {
  const nothing = { timetable: null, unaggregatedSinceMs: null, unwrittenSinceMs: null, archiveStoppedBecause: null };
  return {
    nowMs,
    watchedSinceMs: nowMs,
    isLive: origin === 'live',
    services: [],
    setAside: [],
    feeds: feeds.map(newFeedFacts),
    ...nothing,
  };
}

/** When the first entry after a cursor, in an inbox or a change stream, was received. */
async function waitingSinceMs({ broker }: Runtime, { origin }: NetworkConfig, key: string, cursor: string | null) {
  const [entry] = await readStream(broker.redis, key, cursor, { maxEntries: 1, fields: ['header'] });
  if (!entry) return null;
  // Its id tells when it was added. That stands in for what is played in long after its receipt, or is damaged.
  const receivedAtMs = origin === 'live' && /"receivedAtMs":(\d+)/.exec(String(entry.values[0]))?.[1];
  return Number.parseInt(receivedAtMs || entry.id, 10);
}

async function readFeedFacts(runtime: Runtime, network: NetworkConfig, feed: FeedConfig): Promise<FeedFacts> {
  const { broker } = runtime;
  const ref = { network: network.id, feed: feed.id };
  const stretches = (GAPS_SHOWN + 1) * (feed.kind === 'mqtt' ? feed.topics.length : 1);
  const [source, { outcomes }, unreadSinceMs, gaps] = await Promise.all([
    readSourceStatus(broker, ref),
    readDifferStatus(broker, ref),
    waitingSinceMs(runtime, network, broker.keys(network.id).inbox(feed.id), null),
    readGaps(broker, ref, stretches),
  ]);
  const hasHeld = outcomes.filter(({ count }) => count > 0).map(({ entity }) => entity);
  return { ...newFeedFacts(feed), source, hasHeld, unreadSinceMs, gaps };
}

async function readTimetableFacts({ timetables }: Runtime, network: string): Promise<TimetableFacts> {
  const { error, failingSinceMs, checkedAtMs, inForce } = await timetables.status(network);
  return { error: error && { ...error, atMs: failingSinceMs ?? checkedAtMs }, inForce: inForce?.timetable ?? null };
}

async function readFacts(runtime: Runtime, network: NetworkConfig, statistics: Statistic[], services: ServiceFault[]) {
  const { broker, clock } = runtime;
  const watchedSinceMs = getOrCreate(firstJudgedMs, broker, clock);
  const known = { ...newHealthFacts(network, clock()), services, watchedSinceMs };
  if (services.some(({ code }) => code.startsWith('redis-'))) return known;
  const { id } = network;
  const [feeds, timetable, offsets, backlogs, caughtUpAtMs, archive, setAside] = await Promise.all([
    Promise.all(network.feeds.map((feed) => readFeedFacts(runtime, network, feed))),
    // A Redis that was emptied has the timetable's dates from the database, whose absence is reported already.
    services.some(({ code }) => code.startsWith('database-')) ? null : readTimetableFacts(runtime, id),
    Offsets.read(broker, id),
    readBacklogs(runtime, id, statistics),
    readWriterCaughtUpMs(runtime, id),
    readArchiveStatus(broker, id),
    readSetAside(broker, id, SET_ASIDE_READ),
  ]);
  const isAggregated = offsets.shards.every((shard) => offsets.count(OFFSET.unreadEntries(shard)) === 0);
  const due = backlogs.filter(({ waitMs }) => waitMs <= 0).flatMap(({ backlog }) => backlog.batches);
  return {
    ...known,
    feeds,
    timetable,
    setAside,
    unaggregatedSinceMs: isAggregated
      ? null
      : await waitingSinceMs(runtime, network, broker.keys(id).changes, offsets.readByAllShards),
    unwrittenSinceMs:
      due.length === 0 ? null : Math.max(caughtUpAtMs ?? 0, Math.min(...due.map(({ openedAtMs }) => openedAtMs))),
    archiveStoppedBecause: archive.stoppedBecause,
  };
}

/**
 * Gathers the facts about some networks and judges each. Any process can ask, and gets an answer within seconds even
 * while Redis or the database gives none. Its texts may quote a feed, so redact them before showing them.
 */
export async function readHealth(
  runtime: Runtime,
  networks: NetworkConfig[],
  statistics: Statistic[],
): Promise<Health[]> {
  const services = await readServiceFaults(runtime);
  return Promise.all(
    networks.map(async (network) => judgeHealth(await readFacts(runtime, network, statistics, services))),
  );
}
