import type { DeadLetter, DifferState, OutcomeCounts, TableName } from '@linepulse/diff';
import { type Commit, readTogether } from '@linepulse/engine';
import {
  ENTITY_TYPES,
  type EntityType,
  type Finding,
  MINUTE,
  OUTCOMES,
  type Outcome,
  toSeconds,
} from '@linepulse/model';
import type { Broker } from './broker.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';
import { OFFSET } from './offsets.ts';
import { readSetAside } from './set-aside.ts';

export interface DifferStatus {
  outcomes: { entity: string; outcome: Outcome; count: number }[];
  /** How many entities it remembers, missing ones included. */
  keys: Record<EntityType, number>;
  deadLetters: number;
  /** From the receipt of the last message to its commit. */
  lagMs: number | null;
  /** The time of the last snapshot or batch that it took in. */
  time: number | null;
  /** What only a comparison of snapshots can show. */
  findings: Finding[];
}

const UNSTABLE_IDS: Finding = {
  code: 'unstable-ids',
  message:
    'Most ids are new in each snapshot, so trips or vehicles cannot be followed. An id should last as long as its entity.',
  count: 1,
  example: null,
};
const FINDING_LASTS_SECONDS = 10 * MINUTE;

const DEAD_LETTERS: TableName = 'deadLetters';

export function countOutcomes(commit: Commit, keys: NetworkKeys, feed: string, counts: OutcomeCounts): void {
  for (const [entity, outcomes] of Object.entries(counts)) {
    for (const outcome of OUTCOMES) {
      if (outcomes[outcome] > 0) commit.add('HINCRBY', keys.differ(feed), `${entity}:${outcome}`, outcomes[outcome]);
    }
  }
}

export function writeFindings(commit: Commit, keys: NetworkKeys, feed: string, findings: Finding[]): void {
  commit.add('HSET', keys.differ(feed), 'findings', JSON.stringify(findings));
}

/** The tables themselves may lag behind their journal. */
export function writeDifferStatus(commit: Commit, keys: NetworkKeys, feed: string, state: DifferState, lagMs: number) {
  const time = state.counters.get('time');
  const sizes = ENTITY_TYPES.flatMap((entity) => [`${entity}:keys`, state[entity].size]);
  const isCrowded = (time ?? 0) - (state.counters.get('crowdedAt') ?? Number.NEGATIVE_INFINITY) < FINDING_LASTS_SECONDS;
  if (time !== undefined) commit.add('HSET', keys.offsets, OFFSET.differTime(feed), time);
  commit.add(
    'HSET',
    keys.differ(feed),
    'lagMs',
    lagMs,
    'crowded',
    Number(isCrowded),
    ...sizes,
    ...(time === undefined ? [] : ['time', time]),
  );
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
    findings: [...(numberAt('crowded') ? [UNSTABLE_IDS] : []), ...JSON.parse(fields.findings ?? '[]')],
  };
}

/** Newest first. */
export async function readDeadLetters(broker: Broker, { network, feed }: FeedRef): Promise<DeadLetter[]> {
  const letters = await broker.redis.hvals(broker.keys(network).differTable(feed, DEAD_LETTERS));
  const messages = (await readSetAside(broker, network))
    .filter((message) => (message.feed ?? feed) === feed)
    .map(({ step, entryId, detail, atMs }): DeadLetter => {
      return { entity: 'unknown', reason: `${step}-failed`, id: entryId, detail, time: toSeconds(atMs) };
    });
  return [...letters.map((json): DeadLetter => JSON.parse(json)), ...messages].sort((a, b) => b.time - a.time);
}
