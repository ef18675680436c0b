import { setImmediate as nextTurn } from 'node:timers/promises';
import { at, compareText, range } from '@linepulse/base';
import { along, type LatLon, metresFrom } from '@linepulse/geo';
import type { PlannedTrip, Timetable } from '@linepulse/timetable';
import { Polyline, routeOf, stretchAt } from '@linepulse/tracking';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { id, number, toMetre } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { namesOf } from '../live/names.ts';

export const stretchSchema = z
  .object({
    line: z.string(),
    direction: number,
    station: z.string(),
    nextStation: z.string(),
    path: z.array(z.array(z.number())).describe('Pairs of longitude and latitude, as in a GeoJSON line.'),
  })
  .meta({ id: 'Stretch' });

type Stretch = z.output<typeof stretchSchema>;

/** The trip's shape, cut where the tracker puts its stops. */
function stretchesOfTrip(timetable: Timetable, planned: PlannedTrip): Stretch[] {
  const { line, direction, shapeId, pattern } = planned;
  const shape = shapeId === null || pattern.stops.length < 2 ? undefined : timetable.shape(shapeId);
  const route = shape && routeOf({ timetable, planned, dayStart: null });
  if (!shape || !route?.hasShape) return [];
  const points = range(shape.length / 2).map((n): LatLon => ({ lon: at(shape, 2 * n), lat: at(shape, 2 * n + 1) }));
  const { distances } = new Polyline(points.map((point) => metresFrom(route.firstStop, point)));
  const cuts = pattern.stops.map((_, call) => {
    const metres = route.metresOf(call);
    const index = stretchAt(distances, metres);
    const [from, to] = [at(distances, index), at(distances, index + 1)];
    const share = to > from ? (metres - from) / (to - from) : 0;
    return { index, place: along(at(points, index), at(points, index + 1), Math.min(1, share)) };
  });
  return range(route.lastCall).map((call) => {
    const [from, to] = [at(cuts, call), at(cuts, call + 1)];
    const places = [from.place, ...points.slice(from.index + 1, to.index + 1), to.place];
    const [station, nextStation] = [at(pattern.stops, call).station, at(pattern.stops, call + 1).station];
    return { line, direction, station, nextStation, path: places.map(({ lon, lat }) => [toMetre(lon), toMetre(lat)]) };
  });
}

const nameOf = ({ direction, station, nextStation }: Stretch) => JSON.stringify([direction, station, nextStation]);

/** A line at a time, with other requests let in between. */
async function* stretchesOf(timetable: Timetable, lines: string[]): AsyncIterable<Stretch[]> {
  for (const line of lines) {
    const all = timetable.variantsOfLine(line).flatMap((trip) => stretchesOfTrip(timetable, trip));
    const byName = new Map(all.map((stretch) => [nameOf(stretch), stretch]));
    yield [...byName].sort(([a], [b]) => compareText(a, b)).map(([, stretch]) => stretch);
    await nextTurn();
  }
}

export function addStretchRoute(api: Api): void {
  listRoute(api, 'stretches', {
    operationId: 'listStretches',
    summary: 'The way that each line takes from one station to the next',
    description: "For drawing running times on a map. It is cut from the timetable's shapes, and is empty without any.",
    query: { line: id.optional() },
    row: stretchSchema,
    keyOf: (stretch) => [stretch.line, nameOf(stretch)],
    async rows({ network, query, after }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      if (!timetable) return [];
      const isWanted = (line: string) => (query.line ?? line) === line && line >= String(after?.[0] ?? '');
      return stretchesOf(timetable, [...timetable.lines.keys()].filter(isWanted).sort());
    },
  });
}
