import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime } from './runtime.ts';

const PATIENCE_MS = 2_000;

/** Whether some work succeeds in good time. It is not cancelled if it does not. */
export async function succeedsSoon(work: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  try {
    return await Promise.race([work.then(() => true), sleep(PATIENCE_MS, false, { signal: timer.signal })]);
  } catch {
    return false;
  } finally {
    timer.abort();
  }
}

/** A command sent while this is false would wait for its timeout. */
export const isRedisConnected = ({ broker }: Runtime): boolean => broker.redis.status === 'ready';

/** The names of the services that do not answer. */
export async function absentServices(runtime: Runtime): Promise<string[]> {
  const [hasRedis, hasDatabase] = await Promise.all([
    isRedisConnected(runtime) && succeedsSoon(runtime.broker.redis.ping()),
    succeedsSoon(runtime.db.query('SELECT 1')),
  ]);
  return [...(hasRedis ? [] : ['Redis']), ...(hasDatabase ? [] : ['PostgreSQL'])];
}
