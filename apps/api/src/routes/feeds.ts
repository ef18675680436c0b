import { at } from '@linepulse/base';
import type { FeedConfig, NetworkConfig } from '@linepulse/config';
import { type Finding, isoTime, type Outcome } from '@linepulse/model';
import { type Runtime, readDeadLetters, readDifferStatus, readSourceStatus } from '@linepulse/pipeline';
import { readOpenQuality, SPEEDS_IN_KMH } from '@linepulse/statistics/quality';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { id, instant, number, text } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { feedsAsked } from '../http/route.ts';
import {
  findingSchema,
  lastErrorSchema,
  presentError,
  presentFindings,
  timeOfMs,
  timetableStatusOf,
} from '../status/findings.ts';
import { feedHealthSchema, healthOf, needRedis } from '../status/health.ts';

const count = z.number();

export const feedSchema = z
  .object({
    ...feedHealthSchema.shape,
    kind: z.enum(['http', 'mqtt', 'recording']),
    lastError: lastErrorSchema.describe('It stays after the feed has recovered.'),
    failures: count.describe('Bad polls since the last good one.'),
    ageSeconds: number.describe('Since the last accepted snapshot was received.'),
    snapshotTime: instant.nullable(),
    lastPoll: instant.nullable(),
    nextPoll: instant.nullable(),
    intervalSeconds: number,
    polls: z.record(z.string(), count).describe('Counts by result.'),
    outcomes: z
      .object({ event: count, unchanged: count, skipped: count, error: count })
      .describe('Counts of entities.'),
    suppressedShare: number.describe('Unchanged entities over unchanged and published ones, from 0 to 1.'),
    tracked: z.object({ trip: count, vehicle: count, alert: count }).describe('Entities known, missing ones included.'),
    findings: z.array(findingSchema),
    timetableFindings: z.array(findingSchema),
    deadLetters: count,
    traceId: text,
    heardSinceStart: z.boolean().describe('Whether a snapshot has been accepted since this server started.'),
  })
  .meta({ id: 'Feed' });

export const deadLetterSchema = z
  .object({
    time: instant.describe('Of the snapshot that first held it.'),
    feed: z.string(),
    entity: z.string(),
    id: z.string(),
    reason: z.string(),
    detail: z.string(),
  })
  .meta({ id: 'DeadLetter' });

async function describeFeed(runtime: Runtime, network: NetworkConfig, feed: FeedConfig, timetableFindings: Finding[]) {
  const ref = { network: network.id, feed: feed.id };
  const [source, differ, hours] = await Promise.all([
    readSourceStatus(runtime.broker, ref),
    readDifferStatus(runtime.broker, ref),
    readOpenQuality(runtime.broker, ref),
  ]);
  // Only the differ sees movement from one snapshot to the next.
  const aboutMovement = hours.flatMap(({ findings }) => findings.filter(({ code }) => code === SPEEDS_IN_KMH));
  const nowMs = runtime.clock();
  const outcomes: Record<Outcome, number> = { event: 0, unchanged: 0, skipped: 0, error: 0 };
  for (const { outcome, count } of differ.outcomes) outcomes[outcome] += count;
  const sound = outcomes.event + outcomes.unchanged;
  const snapshotTime = source.snapshotTime ?? differ.time;
  return {
    kind: feed.kind,
    lastError: presentError(runtime, source.lastError),
    failures: source.failures ?? 0,
    ageSeconds: source.acceptedAtMs ? Math.max(0, Math.round((nowMs - source.acceptedAtMs) / 1000)) : null,
    snapshotTime: snapshotTime ? isoTime(snapshotTime) : null,
    lastPoll: timeOfMs(source.polledAtMs),
    nextPoll: timeOfMs(source.nextPollAtMs),
    intervalSeconds: source.intervalSeconds ?? null,
    polls: source.polls,
    outcomes,
    suppressedShare: sound > 0 ? outcomes.unchanged / sound : null,
    tracked: differ.keys,
    findings: presentFindings(runtime, [...(source.findings ?? []), ...differ.findings, ...aboutMovement]),
    timetableFindings,
    deadLetters: differ.deadLetters,
    traceId: source.traceId ?? null,
    heardSinceStart: (source.acceptedAtMs ?? 0) >= nowMs - process.uptime() * 1000,
  };
}

export function addFeedRoutes(api: Api): void {
  const { runtime } = api;
  listRoute(api, 'feeds', {
    operationId: 'listFeeds',
    summary: 'How each feed is doing',
    description: 'Its state, last error, counts and findings. It answers while the database is away.',
    row: feedSchema,
    keyOf: (feed) => [feed.id],
    async rows({ network }) {
      const health = await healthOf(runtime, network);
      needRedis(health);
      // This is where people look when something is wrong, so it must not need the database.
      const timetable = await timetableStatusOf(runtime, network.id).catch(() => null);
      return Promise.all(
        network.feeds.map(async (feed, index) => ({
          ...at(health.feeds, index),
          ...(await describeFeed(runtime, network, feed, timetable?.findings ?? [])),
        })),
      );
    },
  });

  listRoute(api, 'dead-letters', {
    operationId: 'listDeadLetters',
    summary: 'Broken entities that were left out of their snapshots, newest first',
    description: 'Each has the reason why it could not be read. The rest of its snapshot was used.',
    query: { feed: id.optional() },
    row: deadLetterSchema,
    keyOf: (letter) => [-Date.parse(letter.time), letter.feed, letter.entity, letter.reason, letter.id],
    async rows({ network, query }) {
      const lettersOf = async (feed: string) =>
        (await readDeadLetters(runtime.broker, { network: network.id, feed })).map((letter) => ({
          ...letter,
          time: isoTime(letter.time),
          feed,
          id: runtime.redact(letter.id),
          detail: runtime.redact(letter.detail),
        }));
      return (await Promise.all(feedsAsked(network, query.feed).map(lettersOf))).flat();
    },
  });
}
