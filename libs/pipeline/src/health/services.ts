import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, sentenceOf } from '@linepulse/base';
import { isConnected } from '@linepulse/engine';
import type { Runtime } from '../runtime.ts';
import type { Explanation } from './core/facts.ts';

const PATIENCE_MS = 2_000;

/** The result of some work, or `otherwise` if it takes too long. It is not cancelled then. */
async function soon<Result>(work: Promise<Result>, otherwise: Result, patienceMs = PATIENCE_MS): Promise<Result> {
  const timer = new AbortController();
  return Promise.race([work, sleep(patienceMs, otherwise, { signal: timer.signal })]).finally(() => timer.abort());
}

/** Whether some work succeeds in good time. */
export const succeedsSoon = (work: Promise<unknown>): Promise<boolean> =>
  soon(
    work.then(
      () => true,
      () => false,
    ),
    false,
  );

/** A command sent while this is false would wait for its timeout. */
export const isRedisConnected = ({ broker }: Runtime): boolean => isConnected(broker.redis);

/** By the first word of Redis's refusal. */
const REFUSALS: Record<string, Explanation> = {
  MISCONF: {
    code: 'redis-cannot-save',
    message: 'Redis refuses writes, because it cannot save to its disk.',
    advice: "Free some space on that disk. Redis's own log has the cause.",
  },
  OOM: {
    code: 'redis-out-of-memory',
    message: 'Redis refuses writes, because it is out of memory.',
    advice: 'Raise its maxmemory.',
  },
  READONLY: {
    code: 'redis-read-only',
    message: 'Redis refuses writes, because it is a read-only replica.',
    advice: 'Point REDIS_URL at the primary, or promote this replica.',
  },
  NOREPLICAS: {
    code: 'redis-lacks-replicas',
    message: 'Redis refuses writes, because too few of its replicas answer.',
    advice: 'Bring them back, or lower min-replicas-to-write.',
  },
};

export const REDIS_AWAY: Explanation = {
  code: 'redis-away',
  message: 'No answer from Redis.',
  advice: 'Check that it is running, and can be reached.',
};
const DATABASE_AWAY: Explanation = {
  code: 'database-away',
  message: 'No answer from PostgreSQL.',
  advice: 'Check that it is running, and can be reached. Rows wait in Redis meanwhile.',
};
const DATABASE_READ_ONLY: Explanation = {
  code: 'database-read-only',
  message: 'PostgreSQL refuses writes, because it is read-only.',
  advice: 'Point DATABASE_URL at the primary. Rows wait in Redis meanwhile.',
};

export const redisRefusalIn = (error: unknown): Explanation | null =>
  REFUSALS[messageOf(error).split(' ')[0] ?? ''] ?? null;

/** It writes, as a Redis that is full or has become a replica still answers reads. */
export async function redisFault(runtime: Runtime): Promise<Explanation | null> {
  const { redis, prefix } = runtime.broker;
  if (!isRedisConnected(runtime)) return REDIS_AWAY;
  const refusal = (error: unknown) => redisRefusalIn(error) ?? REDIS_AWAY;
  return soon(
    redis.set(`${prefix}:probe`, 1, 'PX', 1).then(() => null, refusal),
    REDIS_AWAY,
  );
}

const databaseFault = ({ db }: Runtime): Promise<Explanation | null> =>
  db.query<{ readOnly: string }>(`SELECT current_setting('transaction_read_only') AS "readOnly"`).then(
    ([row]) => (row?.readOnly === 'on' ? DATABASE_READ_ONLY : null),
    () => DATABASE_AWAY,
  );

/** The embedded database answers one client at a time, so a slow answer is not yet a fault. */
const LONGEST_DATABASE_SILENCE_MS = 30_000;
const DATABASE_WAIT_MS = 500;
const questions = new WeakMap<object, { askedAtMs: number; answer: Promise<Explanation | null> }>();

/** Answers at once, and never has more than one question waiting for the database. */
export function lastingDatabaseFault(runtime: Runtime): Promise<Explanation | null> {
  const { db, clock } = runtime;
  const question = questions.get(db) ?? {
    askedAtMs: clock(),
    answer: databaseFault(runtime).finally(() => questions.delete(db)),
  };
  questions.set(db, question);
  const isSilent = clock() - question.askedAtMs > LONGEST_DATABASE_SILENCE_MS;
  return soon(question.answer, isSilent ? DATABASE_AWAY : null, DATABASE_WAIT_MS);
}

/** Why the process cannot do its work, in a sentence or two; null if it can. No feed has any part in this. */
export async function whyNotReady(runtime: Runtime): Promise<string | null> {
  const faults = await Promise.all([redisFault(runtime), soon(databaseFault(runtime), DATABASE_AWAY)]);
  const away = [faults[0] === REDIS_AWAY && 'Redis', faults[1] === DATABASE_AWAY && 'PostgreSQL'].filter(Boolean);
  if (away.length > 0) return `No answer from ${away.join(' or ')}.`;
  return faults.flatMap((fault) => (fault ? sentenceOf(fault) : [])).join(' ') || null;
}
