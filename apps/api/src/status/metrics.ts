import { at } from '@linepulse/base';
import {
  FEED_STATES,
  type FeedRef,
  type Health,
  OFFSET,
  Offsets,
  QUEUE_NAMES,
  type Runtime,
  readArchiveStatus,
  readBacklogs,
  readDifferStatus,
  readHealth,
  readSourceStatus,
  STAGES,
} from '@linepulse/pipeline';
import { STATISTICS } from '@linepulse/statistics';
import { Counter, Gauge, type Registry } from 'prom-client';
import { needRedis } from './health.ts';

const FEED = ['network', 'feed'];
const JOB_STATES = ['waiting', 'active', 'delayed', 'failed'] as const;

function defineMetrics(registry: Registry) {
  const options = (name: string, help: string, labelNames: string[]) => {
    return { name: `linepulse_${name}`, help, labelNames, registers: [registry] };
  };
  const counter = (...given: Parameters<typeof options>) => new Counter(options(...given));
  const gauge = (...given: Parameters<typeof options>) => new Gauge(options(...given));
  return {
    polls: counter('polls_total', 'Polls by result.', [...FEED, 'result']),
    entities: counter('entities_total', 'Entities of accepted snapshots by outcome.', [...FEED, 'entity', 'outcome']),
    keys: gauge('differ_keys', 'Entities that a differ remembers.', [...FEED, 'entity']),
    deadLetters: gauge('dead_letters', 'Broken entities on file.', FEED),
    state: gauge('feed_state', '1 for the state that a feed is in, as the API lists it.', [...FEED, 'state']),
    healthy: gauge('healthy', '1 while usable, fresh data of every feed reaches the database.', ['network']),
    problem: gauge('problem', '1 for each problem that the API lists.', [...FEED, 'code', 'cause', 'severity']),
    age: gauge('feed_age_seconds', 'Time since the last accepted snapshot was received.', FEED),
    failures: gauge('feed_failures', 'Bad polls since the last good one.', FEED),
    paused: gauge('feed_paused', '1 while a source holds back for a backlog.', FEED),
    lag: gauge('differ_lag_seconds', 'From the receipt of the last message to its commit.', FEED),
    inbox: gauge('inbox_entries', 'Messages that a differ has yet to read.', FEED),
    unread: gauge('shard_lag_entries', 'Change entries that a shard has yet to read.', ['network', 'shard']),
    outbox: gauge('outbox_rows', 'Rows that are due in the database, and wait for it.', ['network']),
    backlog: gauge('backlog_bytes', 'What waits in Redis at each stage.', ['network', 'stage']),
    archiveStopped: gauge('archive_stopped', '1 while the archiver cannot write.', ['network']),
    archiveWaiting: gauge('archive_waiting_bytes', 'Bodies that wait for the archiver.', ['network']),
    archiveDropped: counter('archive_dropped_total', 'Bodies that were never archived.', ['network']),
    jobs: gauge('queue_jobs', 'Jobs in a queue by state.', ['queue', 'state']),
  };
}
type Metrics = ReturnType<typeof defineMetrics>;

/** Reads every figure from Redis, so that any replica gives the whole picture. */
export async function collectMetrics(runtime: Runtime, registry: Registry): Promise<void> {
  const { broker, config } = runtime;
  const metrics = defineMetrics(registry);
  const healths = await readHealth(runtime, config.networks, STATISTICS);
  healths.forEach(needRedis);
  const ofNetworks = config.networks.map(async ({ id: network, feeds }, index) => {
    collectHealth(metrics, network, at(healths, index));
    const offsets = await Offsets.read(broker, network);
    const archive = await readArchiveStatus(broker, network);
    metrics.archiveStopped.set({ network }, archive.stoppedBecause ? 1 : 0);
    metrics.archiveWaiting.set({ network }, archive.waitingBytes);
    metrics.archiveDropped.inc({ network }, archive.dropped);
    const due = (await readBacklogs(runtime, network, STATISTICS)).filter(({ waitMs }) => waitMs <= 0);
    metrics.outbox.set(
      { network },
      due.flatMap(({ backlog }) => backlog.batches).reduce((sum, { rows }) => sum + rows, 0),
    );
    for (const stage of STAGES) metrics.backlog.set({ network, stage }, offsets.count(OFFSET.waitingBytes(stage)));
    for (const shard of offsets.shards)
      metrics.unread.set({ network, shard }, offsets.count(OFFSET.unreadEntries(shard)));
    for (const { id: feed } of feeds) metrics.inbox.set({ network, feed }, offsets.count(OFFSET.inboxEntries(feed)));
    await Promise.all(feeds.map(({ id: feed }) => collectFeed(runtime, metrics, { network, feed })));
  });
  // A Redis that refuses writes refuses some reads too, and that must not cost the figures that say so.
  const takesWrites = healths.every(({ problems }) => problems.every(({ code }) => !code.startsWith('redis-')));
  const ofQueues = (takesWrites ? QUEUE_NAMES : []).map(async (queue) => {
    for (const part of await broker.queuesOf(queue)) {
      const counts = await part.getJobCounts(...JOB_STATES);
      for (const state of JOB_STATES) metrics.jobs.inc({ queue, state }, counts[state] ?? 0);
    }
  });
  await (takesWrites ? Promise.all([...ofNetworks, ...ofQueues]) : Promise.allSettled(ofNetworks));
}

function collectHealth(metrics: Metrics, network: string, { healthy, problems, feeds }: Health): void {
  metrics.healthy.set({ network }, healthy ? 1 : 0);
  for (const { feed, code, cause, state } of problems) {
    metrics.problem.set({ network, feed: feed ?? '', code, cause, severity: state ? 'fault' : 'warning' }, 1);
  }
  for (const { id: feed, state: current } of feeds) {
    for (const state of FEED_STATES) metrics.state.set({ network, feed, state }, state === current ? 1 : 0);
  }
}

async function collectFeed({ broker, clock }: Runtime, metrics: Metrics, ref: FeedRef): Promise<void> {
  const [source, differ] = await Promise.all([readSourceStatus(broker, ref), readDifferStatus(broker, ref)]);
  const labels = { ...ref };
  for (const [result, count] of Object.entries(source.polls)) metrics.polls.inc({ ...labels, result }, count);
  for (const { entity, outcome, count } of differ.outcomes) metrics.entities.inc({ ...labels, entity, outcome }, count);
  for (const [entity, count] of Object.entries(differ.keys)) metrics.keys.set({ ...labels, entity }, count);
  metrics.deadLetters.set(labels, differ.deadLetters);
  metrics.failures.set(labels, source.failures ?? 0);
  metrics.paused.set(labels, source.paused ? 1 : 0);
  if (source.acceptedAtMs) metrics.age.set(labels, Math.max(0, clock() - source.acceptedAtMs) / 1000);
  if (differ.lagMs !== null) metrics.lag.set(labels, differ.lagMs / 1000);
}
