import type { DeadLetter, FeedQualityHour, OutcomeCounts, TableName } from '@linepulse/diff';
import { ENTITY_TYPES, type EntityType, OUTCOMES, type Outcome } from '@linepulse/model';
import type { Broker } from './broker.ts';
import type { Commit } from './commit.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';
import { readTogether } from './read-together.ts';

export interface DifferStatus {
  outcomes: { entity: string; outcome: Outcome; count: number }[];
  /** How many entities it remembers, missing ones included. */
  keys: Record<EntityType, number>;
  deadLetters: number;
  /** From the receipt of the last message to its commit. */
  lagMs: number | null;
  /** The time of the last snapshot or batch that it took in. */
  time: number | null;
}

const DEAD_LETTERS: TableName = 'deadLetters';
const LAG_FIELD = 'lagMs';

export function countOutcomes(commit: Commit, keys: NetworkKeys, feed: string, counts: OutcomeCounts): void {
  for (const [entity, outcomes] of Object.entries(counts)) {
    for (const outcome of OUTCOMES) {
      if (outcomes[outcome] > 0) commit.add('HINCRBY', keys.differ(feed), `${entity}:${outcome}`, outcomes[outcome]);
    }
  }
}

export function writeDifferLag(commit: Commit, keys: NetworkKeys, feed: string, lagMs: number): void {
  commit.add('HSET', keys.differ(feed), LAG_FIELD, lagMs);
}

export async function readDifferStatus(broker: Broker, { network, feed }: FeedRef): Promise<DifferStatus> {
  const keys = broker.keys(network);
  type Replies = [Record<string, string>, number, number, number, number, string | null];
  const [counters, trip, vehicle, alert, deadLetters, time] = await readTogether<Replies>(broker.redis, (reads) => {
    reads.hgetall(keys.differ(feed));
    for (const table of [...ENTITY_TYPES, DEAD_LETTERS]) reads.hlen(keys.differTable(feed, table));
    reads.hget(keys.differTable(feed, 'counters'), 'time');
  });
  const outcomes = [...ENTITY_TYPES, 'unknown'].flatMap((entity) =>
    OUTCOMES.map((outcome) => ({ entity, outcome, count: Number(counters[`${entity}:${outcome}`] ?? 0) })),
  );
  const lag = counters[LAG_FIELD];
  return {
    outcomes,
    keys: { trip, vehicle, alert },
    deadLetters,
    lagMs: lag === undefined ? null : Number(lag),
    time: time === null ? null : Number(time),
  };
}

/** Newest first. */
export async function readDeadLetters(broker: Broker, { network, feed }: FeedRef): Promise<DeadLetter[]> {
  const letters = await broker.redis.hvals(broker.keys(network).differTable(feed, DEAD_LETTERS));
  return letters.map((json): DeadLetter => JSON.parse(json)).sort((a, b) => b.time - a.time);
}

/** The hour that the feed is in, if it has begun one. */
export async function readOpenQuality(broker: Broker, { network, feed }: FeedRef): Promise<FeedQualityHour[]> {
  const hours = await broker.redis.hvals(broker.keys(network).differTable(feed, 'quality' satisfies TableName));
  return hours.map((json) => ({ ...JSON.parse(json), feed }));
}
