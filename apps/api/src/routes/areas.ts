import { type Area, MAX_ZOOM } from '@linepulse/geo';
import { HOUR, isoTime, MINUTE } from '@linepulse/model';
import { areasOf, figuresOf } from '@linepulse/statistics/positions';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { instant, number, text, wholeNumber } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { notFound } from '../http/problems.ts';
import { networkRoute } from '../http/route.ts';
import { AreaTotals } from '../map/area-totals.ts';
import { LAYERS, Tiles } from '../map/tiles.ts';

const SPAN_SECONDS = { '30m': 30 * MINUTE, '1h': HOUR, '2h': 2 * HOUR, '6h': 6 * HOUR };

export const areaSchema = z
  .object({
    id: z.string().describe("As in the `areas` tiles. A hexagon's is its H3 index."),
    name: text,
    speed: number.describe('Distance over time, in m/s; null with too little data.'),
    delay: number.describe('The mean over the time that vehicles spent there.'),
    count: z.number().describe('The drives and halts, from one position to another, that were measured.'),
    seconds: z.number().describe('How long they took together.'),
    from: instant.nullable().describe('The start of the span.'),
    asOf: instant.nullable().describe('Its end: the latest data, which is long ago if the feed has stopped.'),
  })
  .meta({ id: 'Area' });

export function addAreaRoutes(api: Api): void {
  const totals = new AreaTotals(api.runtime);
  addSpeedsRoute(api, totals);
  addTilesRoute(api, new Tiles(api.runtime, totals));
}

function addSpeedsRoute(api: Api, totals: AreaTotals): void {
  listRoute(api, 'areas', {
    operationId: 'listAreas',
    summary: 'Speed and delay by area',
    description: 'Every area of the areas file, or without one, the hexagons that have data.',
    query: { span: z.enum(['30m', '1h', '2h', '6h']).default('30m') },
    row: areaSchema,
    keyOf: (area) => [area.id],
    async rows({ network, query }) {
      const { span, sums } = await totals.over(network, SPAN_SECONDS[query.span]);
      const times = { from: span && isoTime(span.from), asOf: span && isoTime(span.asOf) };
      const areas: readonly Area[] = areasOf(network).listed ?? [...sums.keys()].map((id) => ({ id, name: null }));
      return areas.map((area) => ({ ...area, ...figuresOf(sums.get(area.id)), ...times }));
    },
  });
}

function addTilesRoute(api: Api, tiles: Tiles): void {
  const place = wholeNumber(0, 2 ** MAX_ZOOM - 1);
  networkRoute(api, 'tiles/:layer/:z/:x/:y.mvt', {
    operationId: 'getTile',
    summary: 'A vector tile',
    description: 'It has one layer, named as in the path. A tile with nothing in it has no bytes.',
    params: { layer: z.enum(LAYERS), z: wholeNumber(0, MAX_ZOOM), x: place, y: place },
    query: { v: z.string().optional().describe('Ignored. Change it to make a map fetch its tiles again.') },
    mediaType: 'application/vnd.mapbox-vector-tile',
    response: z.string().meta({ format: 'binary' }),
    async answer({ network, params: { layer, ...address }, reply }) {
      const across = 2 ** address.z;
      if (Math.max(address.x, address.y) >= across) throw notFound(`At this zoom, x and y end at ${across - 1}.`);
      const { bytes, etag } = await tiles.get(network, layer, address);
      reply.header('etag', etag).header('cache-control', 'no-cache');
      return reply.request.headers['if-none-match']?.includes(etag) ? reply.code(304).send() : reply.send(bytes);
    },
  });
}
