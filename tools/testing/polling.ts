import type { Config, HttpFeed, NetworkConfig } from '@linepulse/config';
import type { Snapshot } from '@linepulse/model';
import { peekInbox, type Runtime, readSourceStatus } from '@linepulse/pipeline';
import { onTestFinished } from 'vitest';
import { type FeedServer, startFeedServer } from './feed-server.ts';
import { testConfig, testNetwork } from './runtime.ts';

/** A feed server that closes when the test ends. */
export async function testFeedServer(): Promise<FeedServer> {
  const server = await startFeedServer();
  onTestFinished(server.close);
  return server;
}

export function httpFeed(url: string, overrides: Partial<HttpFeed> = {}): HttpFeed {
  return { kind: 'http', id: 'trips', url, headers: {}, intervalSeconds: null, ...overrides };
}

/** The network `city` with these feeds. */
export const pollingConfig = (feeds: HttpFeed[], network: Partial<NetworkConfig> = {}): Config =>
  testConfig([testNetwork({ feeds, ...network })]);

export const sourceStatus = ({ broker }: Runtime, feed = 'trips') =>
  readSourceStatus(broker, { network: 'city', feed });

/** What waits in a feed's inbox while no differ runs. */
export async function inboxSnapshots({ broker }: Runtime, feed = 'trips'): Promise<Snapshot[]> {
  const entries = await peekInbox(broker, { network: 'city', feed }, 100);
  return entries.flatMap(({ message }) =>
    message.type === 'snapshot' ? { ...message.snapshot, trips: [...message.snapshot.trips] } : [],
  );
}

/** Brings the end of a poll's lease nearer, as Redis's own clock cannot be set. Gives that end. */
export const agePollLease = ({ broker }: Runtime, seconds: number): Promise<number> =>
  broker.redis.hincrby(broker.keys('city').named('feed:trips:poll-lease'), 'until:work', 0 - seconds * 1000);
