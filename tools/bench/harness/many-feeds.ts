import { at, range } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { type Broker, readSourceStatus } from '@linepulse/pipeline';
import { startFeedServer } from '../../testing/feed-server.ts';
import type { Body } from './inputs.ts';
import type { Defer } from './report.ts';
import { benchConfig } from './rig.ts';

/** Feeds on one host share a few requests at a time, and hundreds of feeds do not come from one publisher. */
const FEEDS_PER_HOST = 10;

export interface ManyFeeds {
  config: Config;
  networks: string[];
  /** When a network's feed was asked for. */
  polledAtMs(network: string): number[];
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
  const servers = await Promise.all(range(Math.ceil(count / FEEDS_PER_HOST)).map(() => startFeedServer()));
  for (const { close } of servers) defer(close);
  const networks = range(count).map((index) => `city-${index}`);
  const serverOf = (network: string) => at(servers, networks.indexOf(network) % servers.length);
  const replies = bodies.map(({ time, bytes }) => ({ body: bytes, headers: { etag: `"${time}"` } }));
  const feedOf = (network: string) =>
    ({
      kind: 'http',
      id: 'trips',
      url: serverOf(network).serve(`/${network}`, ...replies),
      headers: {},
      intervalSeconds,
    }) as const;
  const acceptedBy = async (broker: Broker, network: string) =>
    (await readSourceStatus(broker, { network, feed: 'trips' })).polls.accepted ?? 0;
  return {
    config: benchConfig(networks.map((id) => ({ id, feeds: [feedOf(id)] }))),
    networks,
    polledAtMs: (network) =>
      serverOf(network)
        .requests(`/${network}`)
        .map(({ atMs }) => atMs),
    accepted: (broker) => Promise.all(networks.map((network) => acceptedBy(broker, network))),
  };
}
