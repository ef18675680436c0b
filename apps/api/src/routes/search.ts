import { getOrCreate } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import type { Timetable } from '@linepulse/timetable';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { id, number, parameter, text, wholeNumber } from '../http/fields.ts';
import { networkRoute } from '../http/route.ts';
import { namesOf } from '../live/names.ts';
import type { LiveState } from '../live/state.ts';
import { KINDS, type Named, NameIndex, search } from '../search/name-index.ts';
import { boundsOf } from '../status/bounds.ts';

const LONGEST_TEXT = 200;
/** Each key that is typed asks again, and one look at the vehicles serves them all. */
const LIVE_INDEX_STANDS_MS = 3_000;

export const searchSchema = z
  .object({
    count: z.int().describe('How many match, whatever the limit.'),
    matches: z.array(
      z.object({
        kind: z.enum(KINDS),
        id: z.string().describe("A vehicle's is its feed, a slash and its id."),
        name: z.string(),
        detail: text.describe("A line's long name, or the name of a vehicle's line."),
        code: text,
        lat: number,
        lon: number,
      }),
    ),
  })
  .meta({ id: 'Search' });

const BLANK = { detail: null, code: null, lat: null, lon: null };

/** A platform is found as its station, unless riders know it by a code of its own. */
const namedIn = ({ lines, stops }: Timetable): Named[] => [
  ...[...lines.values()].map(
    ({ id, name, longName }): Named => ({ ...BLANK, kind: 'line', id, name, detail: longName }),
  ),
  ...[...stops.values()]
    .filter(({ id, station, code, locationType }) => id === station || (code !== null && locationType === 0))
    .map(({ id, name, code, lat, lon }): Named => ({ ...BLANK, kind: 'stop', id, name: name ?? id, code, lat, lon })),
];

/** The vehicles, and the lines that only the feeds name. */
function namedNow(state: LiveState, timetable: Timetable | undefined): Named[] {
  const vehicles = state.shown('vehicle');
  const lines = new Set([...vehicles, ...state.shown('trip')].flatMap(({ value }) => value.line ?? []));
  return [
    ...[...lines]
      .filter((id) => !timetable?.lines.has(id))
      .map((id): Named => ({ ...BLANK, kind: 'line', id, name: id })),
    ...vehicles.map(({ feed, key, value: { id, label, line, lineName, lat, lon } }): Named => {
      const code = label === null || label === id ? null : id;
      return { kind: 'vehicle', id: `${feed}/${key}`, name: label ?? id, detail: lineName ?? line, code, lat, lon };
    }),
  ];
}

/** Its shapes, or else its stops. */
const placesOfLine = (timetable: Timetable, line: string) =>
  timetable.variantsOfLine(line).flatMap(({ shapeId, pattern }) => {
    const shape = Array.from((shapeId !== null && timetable.shape(shapeId)) || []);
    const points = shape.flatMap((lon, index) => (index % 2 === 0 ? { lon, lat: shape[index + 1] ?? null } : []));
    return [...points, ...pattern.stops];
  });

export function addSearchRoutes(api: Api): void {
  const ofTimetable = new WeakMap<Timetable, Promise<NameIndex>>();
  const ofFeeds = new LRUCache<NetworkConfig, Promise<NameIndex>>({ ttl: LIVE_INDEX_STANDS_MS, ttlAutopurge: true });

  networkRoute(api, 'search', {
    operationId: 'search',
    summary: 'Lines, stops and vehicles by name or code, the best match first',
    description: 'For a search box. Letter case and accents do not count.',
    query: {
      q: parameter(`text of at most ${LONGEST_TEXT} characters`, (typed) =>
        typed.length > LONGEST_TEXT ? undefined : typed,
      ),
      limit: wholeNumber(1, 50_000).default(50),
    },
    response: searchSchema,
    async answer({ network, query }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      const { state } = await api.mirrors.current(network);
      const live = ofFeeds.get(network) ?? NameIndex.of(namedNow(state, timetable));
      ofFeeds.set(network, live, { noUpdateTTL: true });
      const planned = timetable && getOrCreate(ofTimetable, timetable, () => NameIndex.of(namedIn(timetable)));
      const indexes = await Promise.all([live, planned ?? NameIndex.of([])]);
      const matches = search(indexes, query.q);
      return { count: matches.length, matches: matches.slice(0, query.limit) };
    },
  });

  networkRoute(api, 'line-bounds', {
    operationId: 'getLineBounds',
    summary: 'Where a line runs',
    description: 'The box around it, for framing a map. It is null without a timetable.',
    query: { line: id },
    response: z.object({ bounds: z.array(z.number()).nullable().describe('West, south, east and north.') }),
    async answer({ network, query }) {
      const { timetable } = await namesOf(api.runtime, network.id);
      return { bounds: timetable ? boundsOf(placesOfLine(timetable, query.line)) : null };
    },
  });
}
