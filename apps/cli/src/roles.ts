import type { Role } from '@linepulse/pipeline';

/** In the order of the data. A process loads only the roles that it runs. */
export const ROLES = {
  fetcher: async () => (await import('@linepulse/fetcher')).startFetcher,
  subscriber: async () => (await import('@linepulse/subscriber')).startSubscriber,
  differ: async () => (await import('@linepulse/differ')).startDiffer,
  archiver: async () => (await import('@linepulse/archiver')).startArchiver,
  aggregator: async () => (await import('@linepulse/aggregator')).startAggregator,
  api: async () => (await import('@linepulse/api')).startApi,
} satisfies Record<string, () => Promise<Role>>;

export type RoleName = keyof typeof ROLES;
export const ROLE_NAMES = Object.keys(ROLES) as RoleName[];
