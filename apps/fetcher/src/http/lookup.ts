import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { at, getOrCreate } from '@linepulse/base';
import { LRUCache } from 'lru-cache';

const REMEMBER_MS = 10 * 60_000;

/**
 * Node runs two name lookups at a time, so names whose servers hang would hold up all others. This answers with a
 * name's last addresses while it looks them up again, and has one lookup under way for each name at most. undici's
 * interceptor makes requests wait once an entry has expired.
 */
export function rememberingLookup(resolve: (hostname: string) => Promise<LookupAddress[]>): LookupFunction {
  const known = new LRUCache<string, LookupAddress[]>({ max: 10_000, ttl: REMEMBER_MS });
  const underWay = new Map<string, Promise<LookupAddress[]>>();

  async function refresh(hostname: string): Promise<LookupAddress[]> {
    const addresses = await resolve(hostname).finally(() => underWay.delete(hostname));
    known.set(hostname, addresses);
    return addresses;
  }

  return (hostname, { all }, callback) => {
    const fresh = getOrCreate(underWay, hostname, () => refresh(hostname));
    const remembered = known.get(hostname);
    Promise.race(remembered ? [remembered, fresh] : [fresh]).then(
      (addresses) => callback(null, all ? addresses : at(addresses, 0).address, at(addresses, 0).family),
      (error) => callback(error, []),
    );
  };
}
