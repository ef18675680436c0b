import type { DeadLetter, DifferState, OutcomeCounts, TableName } from '@linepulse/diff';
import { type Commit, readTogether } from '@linepulse/engine';
import { ENTITY_TYPES, type EntityType, OUTCOMES, type Outcome } from '@linepulse/model';
import type { Broker } from './broker.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';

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

export function countOutcomes(commit: Commit, keys: NetworkKeys, feed: string, counts: OutcomeCounts): void {
  for (const [entity, outcomes] of Object.entries(counts)) {
    for (const outcome of OUTCOMES) {
      if (outcomes[outcome] > 0) commit.add('HINCRBY', keys.differ(feed), `${entity}:${outcome}`, outcomes[outcome]);
    }
  }
}

/** The tables themselves may lag behind their journal. */
export function writeDifferStatus(commit: Commit, keys: NetworkKeys, feed: string, state: DifferState, lagMs: number) {
  const time = state.counters.get('time');
  const sizes = ENTITY_TYPES.flatMap((entity) => [`${entity}:keys`, state[entity].size]);
  commit.add('HSET', keys.differ(feed), 'lagMs', lagMs, ...sizes, ...(time === undefined ? [] : ['time', time]));
}

export async function readDifferStatus(broker: Broker, { network, feed }: FeedRef): Promise<DifferStatus> {
  const keys = broker.keys(network);
  const [fields, deadLetters] = await readTogether<[Record<string, string>, number]>(broker.redis, (reads) => {
    reads.hgetall(keys.differ(feed)).hlen(keys.differTable(feed, DEAD_LETTERS));
  });
  const numberAt = (field: string) => (field in fields ? Number(fields[field]) : null);
  const keysOf = (entity: EntityType) => numberAt(`${entity}:keys`) ?? 0;
  const outcomes = [...ENTITY_TYPES, 'unknown'].flatMap((entity) =>
    OUTCOMES.map((outcome) => ({ entity, outcome, count: numberAt(`${entity}:${outcome}`) ?? 0 })),
  );
  return {
    outcomes,
    keys: { trip: keysOf('trip'), vehicle: keysOf('vehicle'), alert: keysOf('alert') },
    deadLetters,
    lagMs: numberAt('lagMs'),
    time: numberAt('time'),
  };
}

/** Newest first. */
export async function readDeadLetters(broker: Broker, { network, feed }: FeedRef): Promise<DeadLetter[]> {
  const letters = await broker.redis.hvals(broker.keys(network).differTable(feed, DEAD_LETTERS));
  return letters.map((json): DeadLetter => JSON.parse(json)).sort((a, b) => b.time - a.time);
}
