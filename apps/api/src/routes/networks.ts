import type { NetworkConfig } from '@linepulse/config';
import { isoTime } from '@linepulse/model';
import { isRedisConnected, readDifferStatus, zoneOf } from '@linepulse/pipeline';
import { latestWatchedTime } from '@linepulse/statistics/visits';
import { z } from 'zod';
import { API_ROOT, type Api } from '../api.ts';
import { instant, text } from '../http/fields.ts';
import { rootListRoute } from '../http/list.ts';
import { unavailable } from '../http/problems.ts';
import { networkRoute, schemaOf } from '../http/route.ts';
import { Names, namesOf } from '../live/names.ts';
import { QUEUES_PATH } from '../safety/token.ts';
import { boundsOf } from '../status/bounds.ts';
import { timetableStatusOf, timetableStatusSchema } from '../status/findings.ts';

export const networkSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    origin: z
      .enum(['live', 'simulated', 'replay', 'stored'])
      .describe('Label anything but `live` wherever it is shown.'),
    credit: text,
    timeZone: z.string(),
    bounds: z.array(z.number()).nullable().describe('West, south, east and north of its stops, else of its vehicles.'),
    agencies: z.array(z.object({ id: text, name: text, url: text })),
    timetable: timetableStatusSchema,
    latestTime: instant.nullable().describe('The time of its newest snapshot.'),
  })
  .meta({ id: 'Network' });

const settingsSchema = z.object({
  basemap: text.describe('A MapLibre style URL.'),
  jaegerUrl: text,
  queuesUrl: z.string(),
  windowSeconds: z.int().describe('The length of a window of delay statistics.'),
});

async function describeNetwork(api: Api, network: NetworkConfig): Promise<z.output<typeof networkSchema>> {
  const { runtime, mirrors } = api;
  const { id, origin, credit, feeds } = network;
  // The live views work without the database, and start from this answer.
  const { timetable } = await namesOf(runtime, id).catch(() => new Names());
  const differs = await Promise.all(
    feeds.map((feed) => readDifferStatus(runtime.broker, { network: id, feed: feed.id })),
  );
  const stored = origin === 'stored' ? await latestWatchedTime(runtime.db, id) : null;
  const times = [stored, ...differs.map(({ time }) => time)].filter((time) => time !== null);
  const agencies = [...(timetable?.agencies ?? [])];
  const vehicles = async () =>
    differs.some(({ keys }) => keys.vehicle > 0) ? (await mirrors.current(network)).state.shown('vehicle') : [];
  return {
    id,
    name: network.name ?? (agencies.length === 1 ? agencies[0]?.name : null) ?? id,
    origin,
    credit: credit?.replaceAll('{year}', String(new Date(runtime.clock()).getUTCFullYear())) ?? null,
    timeZone: zoneOf(timetable, network),
    bounds: boundsOf([...(timetable?.stops.values() ?? [])]) ?? boundsOf(await vehicles()),
    agencies,
    timetable: await timetableStatusOf(runtime, id),
    latestTime: times.length > 0 ? isoTime(Math.max(...times)) : null,
  };
}

export function addNetworkRoutes(api: Api): void {
  const { networks, server, pipeline } = api.runtime.config;
  const order = new Map(networks.map(({ id }, index) => [id, index]));

  rootListRoute(api, 'networks', {
    operationId: 'listNetworks',
    summary: 'The networks, in the order of the config',
    description: "Start here: most other paths take a network's `id`.",
    row: networkSchema,
    keyOf: ({ id }) => [order.get(id) ?? 0],
    rows() {
      if (!isRedisConnected(api.runtime)) throw unavailable(['Redis']);
      return Promise.all(networks.map((network) => describeNetwork(api, network)));
    },
  });

  networkRoute(api, '', {
    operationId: 'getNetwork',
    summary: 'One network',
    description: 'Its name, time zone, bounds, agencies, timetable and the time of its latest data.',
    response: networkSchema,
    answer: ({ network }) => describeNetwork(api, network),
  });

  const schema = schemaOf(
    {
      operationId: 'getSettings',
      summary: "The web app's settings",
      description: 'The basemap, the addresses of Jaeger and Bull Board, and the length of a window.',
    },
    { 'application/json': settingsSchema },
  );
  api.app.get(
    `${API_ROOT}/settings`,
    { schema },
    (): z.output<typeof settingsSchema> => ({
      basemap: server.basemap,
      jaegerUrl: server.jaegerUrl,
      queuesUrl: QUEUES_PATH,
      windowSeconds: pipeline.windowSeconds,
    }),
  );
}
