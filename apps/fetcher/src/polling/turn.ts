import type { Config, HttpFeed } from '@linepulse/config';
import type { FeedRef, Runtime } from '@linepulse/pipeline';
import type { HostBudget } from './host-budget.ts';
import type { Lease } from './lease.ts';
import type { PollState } from './poll-state.ts';

export interface PolledFeed {
  ref: FeedRef;
  feed: HttpFeed;
}

/** A feed that is due, in the hands of the one fetcher that holds its lease. */
export interface Turn extends PolledFeed {
  runtime: Runtime;
  state: PollState;
  lease: Lease;
  host: HostBudget;
  /** Aborts when no further request should start. */
  stopping: AbortSignal;
  /** Aborts when a request under way should be dropped too. */
  abandoned: AbortSignal;
}

export const nameOf = ({ network, feed }: FeedRef): string => `${network}/${feed}`;

export const polledFeedsOf = (config: Config): PolledFeed[] =>
  config.networks.flatMap(({ id: network, feeds }) =>
    feeds.filter((feed) => feed.kind === 'http').map((feed) => ({ ref: { network, feed: feed.id }, feed })),
  );
