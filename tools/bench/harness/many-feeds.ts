import type { Config } from '@linepulse/config';
import { range } from '@linepulse/model';
import { type Broker, readSourceStatus } from '@linepulse/queues';
import { type FeedServer, startFeedServer } from '@linepulse/tools/testing/feed-server';
import type { Body } from './inputs.ts';
import type { Defer } from './report.ts';
import { benchConfig } from './rig.ts';

export interface ManyFeeds {
  config: Config;
  server: FeedServer;
  /** A feed's path on the server is `/<network>`. */
  networks: string[];
  /** How many snapshots each feed has had accepted. */
  accepted(broker: Broker): Promise<number[]>;
}

/** Networks of one feed each. Every poll gets the feed's next body, and a 304 once they have run out. */
export async function serveManyFeeds(
  defer: Defer,
  count: number,
  bodies: Body[],
  intervalSeconds: number,
): Promise<ManyFeeds> {
  const server = await startFeedServer();
  defer(server.close);
  const networks = range(count).map((index) => `city-${index}`);
  const replies = bodies.map(({ time, bytes }) => ({ body: bytes, headers: { etag: `"${time}"` } }));
  const feedOf = (network: string) =>
    ({
      kind: 'http',
      id: 'trips',
      url: server.serve(`/${network}`, ...replies),
      headers: {},
      intervalSeconds,
    }) as const;
  const acceptedBy = async (broker: Broker, network: string) =>
    (await readSourceStatus(broker, { network, feed: 'trips' })).polls.accepted ?? 0;
  return {
    config: benchConfig(networks.map((id) => ({ id, feeds: [feedOf(id)] }))),
    server,
    networks,
    accepted: (broker) => Promise.all(networks.map((network) => acceptedBy(broker, network))),
  };
}
