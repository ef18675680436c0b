import { folded } from '@linepulse/base';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { bbox, id, isInBox, number, parameter, several, text } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { namesOf } from '../live/names.ts';

export const lineSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    longName: text,
    agency: text,
    mode: z.enum(['tram', 'metro', 'rail', 'bus', 'ferry', 'cable', 'other']),
    routeType: number,
    color: z.string().describe('`#rrggbb`.'),
    textColor: z.string(),
  })
  .meta({ id: 'Line' });

export const stopSchema = z
  .object({
    id: z.string(),
    name: text,
    code: text,
    lat: number,
    lon: number,
    station: z.string().describe("Its parent station's id, else its own."),
    locationType: z.int(),
  })
  .meta({ id: 'Stop' });

const SEARCH = {
  id: several(id).optional().describe('Only these; repeat the parameter for several.'),
  q: parameter('text', folded)
    .optional()
    .describe('Part of a name or a code, in any case and without regard to accents.'),
};

function pick<Row>(all: ReadonlyMap<string, Row> | undefined, ids: string[] | undefined): Row[] {
  return ids ? [...new Set(ids)].flatMap((wanted) => all?.get(wanted) ?? []) : [...(all?.values() ?? [])];
}

const mentions = (search: string | undefined, ...names: (string | null)[]) =>
  search === undefined || names.some((name) => name !== null && folded(name).includes(search));

export function addTimetableRoutes(api: Api): void {
  listRoute(api, 'lines', {
    summary: "The timetable's lines",
    query: SEARCH,
    row: lineSchema,
    keyOf: (line) => [line.id],
    async rows({ network, query }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      return pick(timetable?.lines, query.id).filter((line) => mentions(query.q, line.name, line.longName));
    },
  });

  listRoute(api, 'stops', {
    summary: "The timetable's stops and stations",
    query: { ...SEARCH, bbox: bbox.optional(), station: id.optional().describe('A station and its platforms.') },
    row: stopSchema,
    keyOf: (stop) => [stop.id],
    async rows({ network, query }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      return pick(timetable?.stops, query.id)
        .filter((stop) => (query.station ?? stop.station) === stop.station)
        .filter((stop) => (!query.bbox || isInBox(query.bbox, stop)) && mentions(query.q, stop.name, stop.code));
    },
  });
}
