import { createHash } from 'node:crypto';
import { negotiate } from '@fastify/accept-negotiator';
import { compareText, getOrCreate } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { alertEntities, encodeFeed, tripUpdateEntities, vehicleEntities } from '@linepulse/departures';
import { byFeedOrder, type Entities } from '@linepulse/model';
import { compress } from '@linepulse/pipeline';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { inTurns } from '../departures/in-turns.ts';
import type { View } from '../departures/outlooks.ts';
import { vehicleOf } from '../departures/rows.ts';
import { networkRoute, varyBy } from '../http/route.ts';

/** @param feeds in the order of the config */
function heldBy<Type extends 'vehicle' | 'alert'>(
  { state }: View,
  entity: Type,
  feeds: ReadonlySet<string>,
): Entities[Type][] {
  const compareFeeds = byFeedOrder([...feeds]);
  return [...state.held(entity)]
    .filter(({ feed }) => feeds.has(feed))
    .sort((a, b) => compareFeeds(a.feed, b.feed) || compareText(a.item.key, b.item.key))
    .map(({ source }) => source.value as Entities[Type]);
}

interface Kind {
  file: string;
  operationId: string;
  summary: string;
  description: string;
  entities(view: View, time: number, network: NetworkConfig): Parameters<typeof encodeFeed>[0];
}

const KINDS: Kind[] = [
  {
    file: 'trip-updates.pb',
    operationId: 'getTripUpdatesFeed',
    summary: 'Trip updates, as GTFS-Realtime',
    description: 'One update for each trip, from every working feed, HFP and our own forecasts included.',
    entities: (view, time) =>
      tripUpdateEntities(view.outlook, time, (run) => run.said?.vehicleId ?? vehicleOf(view, run)?.key ?? null),
  },
  {
    file: 'vehicle-positions.pb',
    operationId: 'getVehiclePositionsFeed',
    summary: 'Vehicle positions, as GTFS-Realtime',
    description: 'One position for each vehicle, from every working feed, HFP included.',
    entities: (view, time) => vehicleEntities(heldBy(view, 'vehicle', view.working), view.outlook.timetables, time),
  },
  {
    file: 'alerts.pb',
    operationId: 'getAlertsFeed',
    summary: 'Alerts, as GTFS-Realtime',
    description: 'The alerts of every feed that are active or still to come, in all their languages.',
    entities: (view, time, { feeds }) =>
      alertEntities(heldBy(view, 'alert', new Set(feeds.map(({ id }) => id))), view.outlook.timetables, time),
  },
];

interface Edition {
  version: string;
  /** Its header's. */
  time: number;
  body: Promise<{ bytes: Buffer; gzipped: Buffer; etag: string }>;
}

async function write(kind: Kind, view: View, time: number, network: NetworkConfig): Edition['body'] {
  const bytes = await inTurns(encodeFeed(kind.entities(view, time, network), time));
  // Weak, as it stands for the compressed bytes too.
  const etag = `W/"${createHash('sha1').update(bytes).digest('base64url')}"`;
  return { bytes, gzipped: await compress(bytes), etag };
}

/** Writes one of a network's feeds once for each state, and one at a time, however many ask. */
class Editions {
  #last: Edition | undefined;
  #isWriting = false;

  constructor(
    private readonly kind: Kind,
    private readonly network: NetworkConfig,
  ) {}

  of(view: View): Edition['body'] {
    const last = this.#last;
    if (last && (last.version === view.version || this.#isWriting)) return last.body;
    // Readers skip a feed whose header has not moved on, so a change between snapshots is dated by the clock.
    const time = view.time > (last?.time ?? 0) ? view.time : Math.max(view.time, view.outlook.now);
    if (last && time <= last.time && this.network.origin !== 'replay') return last.body;
    this.#isWriting = true;
    const body = write(this.kind, view, time, this.network).finally(() => {
      this.#isWriting = false;
    });
    // The next request tries again.
    body.catch(() => {
      this.#last = undefined;
    });
    this.#last = { version: view.version, time, body };
    return body;
  }
}

export function addGtfsRealtimeRoutes(api: Api): void {
  for (const kind of KINDS) {
    const editions = new Map<string, Editions>();
    networkRoute(api, `gtfs-rt/${kind.file}`, {
      operationId: kind.operationId,
      summary: kind.summary,
      description: `${kind.description} Send \`If-None-Match\` and \`Accept-Encoding: gzip\`.`,
      mediaType: 'application/x-protobuf',
      response: z.string().meta({ format: 'binary' }),
      async answer({ network, reply }) {
        const view = await api.outlooks.current(network);
        const { bytes, gzipped, etag } = await getOrCreate(editions, network.id, () => new Editions(kind, network)).of(
          view,
        );
        const { 'if-none-match': known, 'accept-encoding': encodings = '' } = reply.request.headers;
        varyBy(reply, 'accept-encoding').headers({ etag, 'cache-control': 'no-cache' });
        if (known?.includes(etag.slice('W/'.length))) return reply.code(304).send();
        const isGzipped = negotiate(encodings, ['gzip']) === 'gzip';
        return isGzipped ? reply.header('content-encoding', 'gzip').send(gzipped) : reply.send(bytes);
      },
    });
  }
}
