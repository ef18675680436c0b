import { script } from '@linepulse/engine';
import type { Broker } from './broker.ts';

// The claim lapses, so that going back to an older file takes effect once the newer one's processes are gone.
const CLAIM_MS = 15_000;

// KEYS: the newest revision in use. ARGV: this process's revision, and how long its claim lasts.
const claimRevision = script<number>(`
if tonumber(redis.call('GET', KEYS[1]) or 0) > tonumber(ARGV[1]) then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1`);

/**
 * During a rolling change, only a role's processes with the newest config may bring Redis in line with it. Each role
 * is judged apart: a newer file on an aggregator's machine must not leave the fetchers with nobody to schedule polls.
 */
export async function isNewestConfig(broker: Broker, role: 'fetcher' | 'aggregator', revisionMs: number) {
  const key = `${broker.prefix}:config-revision:${role}`;
  return (await claimRevision(broker.redis, [key], [revisionMs, CLAIM_MS])) === 1;
}

/** The configured networks, and any that another config knew: what they have queued must still be worked off. */
export async function knownNetworks(broker: Broker, configured: readonly { id: string }[]): Promise<string[]> {
  const key = `${broker.prefix}:networks`;
  if (configured.length > 0) await broker.redis.sadd(key, ...configured.map(({ id }) => id));
  return broker.redis.smembers(key);
}
