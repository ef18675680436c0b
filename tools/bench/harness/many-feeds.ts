import { at, range } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { type Broker, type FeedRef, readSourceStatus } from '@linepulse/pipeline';
import { startFeedServer } from '../../testing/feed-server.ts';
import { type Body, FeedMessage } from './inputs.ts';
import type { Defer } from './report.ts';
import { benchConfig } from './rig.ts';

/** Feeds on one host share a few requests at a time, and hundreds of feeds do not come from one publisher. */
const FEEDS_PER_HOST = 10;
const MARK = '@@@';

export interface ManyFeeds {
  config: Config;
  networks: string[];
  /** For each feed, when it was asked for. */
  polledAtMs(): number[][];
  /** How many snapshots each feed has had accepted. */
  accepted(broker: Broker): Promise<number[]>;
}

/** Gives the means to make a body with trips, lines, stops and vehicles of its own for each feed. */
function withOwnIds(bytes: Buffer): (feed: number) => Buffer {
  const message = FeedMessage.decode(bytes);
  for (const { trip, vehicle, stopTimeUpdate } of message.entity.flatMap(({ tripUpdate }) => tripUpdate ?? [])) {
    trip.tripId &&= MARK + trip.tripId;
    trip.routeId &&= MARK + trip.routeId;
    if (vehicle?.id) vehicle.id = MARK + vehicle.id;
    for (const stop of stopTimeUpdate ?? []) stop.stopId &&= MARK + stop.stopId;
  }
  const marked = Buffer.from(FeedMessage.encode(message).finish());
  const places = [...marked.toString('latin1').matchAll(/@@@(?=\w)/g)].map(({ index }) => index);
  return (feed) => {
    const [body, id] = [Buffer.from(marked), Buffer.from(feed.toString(36).padStart(MARK.length, '0'))];
    for (const place of places) body.set(id, place);
    return body;
  };
}

/** Every poll gets the feed's next body, and a 304 once they have run out. */
export async function serveManyFeeds(
  defer: Defer,
  count: number,
  bodies: Body[],
  intervalSeconds: number,
  shape: 'separate networks' | 'one network' = 'separate networks',
): Promise<ManyFeeds> {
  const servers = await Promise.all(range(Math.ceil(count / FEEDS_PER_HOST)).map(() => startFeedServer()));
  for (const { close } of servers) defer(close);
  const isOne = shape === 'one network';
  const makers = bodies.map(({ bytes }) => (isOne ? withOwnIds(bytes) : () => bytes));
  const polled = range(count).map((index) => {
    const ref: FeedRef = isOne
      ? { network: 'country', feed: `trips-${index}` }
      : { network: `city-${index}`, feed: 'trips' };
    const timesMs: number[] = [];
    const url = at(servers, index % servers.length).serve(`/${index}`, ({ atMs }) => {
      const turn = Math.min(timesMs.push(atMs), bodies.length) - 1;
      return { body: at(makers, turn)(index), headers: { etag: `"${turn}"` } };
    });
    return { ref, timesMs, feed: { kind: 'http' as const, id: ref.feed, url, headers: {}, intervalSeconds } };
  });
  const networks = isOne
    ? [{ id: 'country', feeds: polled.map(({ feed }) => feed) }]
    : polled.map(({ ref, feed }) => ({ id: ref.network, feeds: [feed] }));
  return {
    config: benchConfig(networks),
    networks: networks.map(({ id }) => id),
    polledAtMs: () => polled.map(({ timesMs }) => timesMs),
    accepted: (broker) =>
      Promise.all(polled.map(async ({ ref }) => (await readSourceStatus(broker, ref)).polls.accepted ?? 0)),
  };
}
