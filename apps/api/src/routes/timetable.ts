import { folded } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { bbox, id, isInBox, number, numbersIn, parameter, several, text, wholeNumber } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { invalidRequest } from '../http/problems.ts';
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
    distance: z.number().optional().describe('With `near`: metres in a straight line.'),
    lines: z.array(z.string()).optional().describe('With `near`: the ids of the lines that call there.'),
  })
  .meta({ id: 'Stop' });

const DEFAULT_RADIUS_METRES = 500;
const MAX_RADIUS_METRES = 50_000;

const point = parameter('lat,lon in degrees, such as 60.17,24.94', (text) => {
  const parts = numbersIn(text);
  const [lat = 0, lon = 0] = parts;
  return parts.length === 2 && Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? { lat, lon } : undefined;
});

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
    operationId: 'listLines',
    summary: "The timetable's lines",
    description: 'A line is a GTFS route. The list is empty without a timetable.',
    query: SEARCH,
    row: lineSchema,
    keyOf: (line) => [line.id],
    async rows({ network, query }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      return pick(timetable?.lines, query.id).filter((line) => mentions(query.q, line.name, line.longName));
    },
  });

  listRoute(api, 'stops', {
    operationId: 'listStops',
    summary: "The timetable's stops and stations",
    description: 'A platform names its station. The list is empty without a timetable.',
    query: {
      ...SEARCH,
      bbox: bbox.optional(),
      station: id.optional().describe('A station and its platforms.'),
      near: point.optional().describe('`lat,lon`: the stops and stations around it, nearest first.'),
      radius: wholeNumber(1, MAX_RADIUS_METRES)
        .optional()
        .describe(`Metres around \`near\`: ${DEFAULT_RADIUS_METRES} by default.`),
    },
    row: stopSchema,
    keyOf: ({ id, distance }) => (distance === undefined ? [id] : [distance, id]),
    async rows({ network, query }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      const { near, radius = DEFAULT_RADIUS_METRES } = query;
      if (!near && query.radius !== undefined) throw invalidRequest('radius: give "near" too.');
      const stops = pick(timetable?.stops, query.id)
        .filter((stop) => (query.station ?? stop.station) === stop.station)
        .filter((stop) => (!query.bbox || isInBox(query.bbox, stop)) && mentions(query.q, stop.name, stop.code));
      if (!near) return stops;
      return stops.flatMap((stop) => {
        const { lat, lon, locationType } = stop;
        // Entrances and the like are no places to wait at.
        if (lat === null || lon === null || locationType > 1) return [];
        const distance = Math.round(metresBetween(near, { lat, lon }));
        return distance <= radius ? { ...stop, distance, lines: timetable?.linesAt(stop.id) ?? [] } : [];
      });
    },
  });
}
