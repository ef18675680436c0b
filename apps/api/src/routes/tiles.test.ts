import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAggregator } from '@linepulse/aggregator';
import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { serveApi, type TestApi } from '@linepulse/tools/testing/api';
import { drive, snapshotsOf, steadily, strips } from '@linepulse/tools/testing/drives';
import { sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { scratchFolder, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { type Tables, timetableFrom } from '@linepulse/tools/testing/timetables';
import { VectorTile } from '@mapbox/vector-tile';
import { PbfReader } from 'pbf';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

// These hold 60.17 N, 24.94 E.
const CITY_TILE = [10, 582, 296] as const;
const STREET_TILE = [14, 9327, 4742] as const;

async function featuresIn(api: TestApi, name: string, [z, x, y]: readonly [number, number, number]) {
  const response = await api.fetch(`tiles/${name}/${z}/${x}/${y}.mvt`);
  expect(response.headers.get('content-type')).toBe('application/vnd.mapbox-vector-tile');
  const layer = new VectorTile(new PbfReader(await response.arrayBuffer())).layers[name];
  return layer ? range(layer.length).map((index) => layer.feature(index).toGeoJSON(x, y, z)) : [];
}

const stop = (stop_id: string, stop_lon: number, more = {}) => ({
  stop_id,
  stop_name: `${stop_id} Street`,
  stop_lat: 60.17,
  stop_lon,
  ...more,
});
const bend = (shape_id: string) =>
  [
    [60.17, 24.94],
    [60.18, 24.945],
    [60.17, 24.95],
  ].map(([shape_pt_lat, shape_pt_lon], shape_pt_sequence) => ({
    shape_id,
    shape_pt_lat,
    shape_pt_lon,
    shape_pt_sequence,
  }));

const TABLES: Tables = {
  routes: [{ route_id: 'r1', route_short_name: 'M', route_type: 1, route_color: 'aa0000' }],
  stops: [
    stop('A', 24.94, { parent_station: 'S' }),
    stop('B', 24.95),
    stop('S', 24.94, { location_type: 1 }),
    stop('Z', 24.96),
  ],
  trips: [{ trip_id: 't1', shape_id: 'one' }, { trip_id: 't2', shape_id: 'same' }, { trip_id: 't3' }],
  shapes: [...bend('one'), ...bend('same')],
  calls: { t1: 'A 08:00, B 08:10', t2: 'A 09:00, B 09:10', t3: 'B 10:00, A 10:10' },
};

async function serve(tables: Tables) {
  const runtime = await runtimes.open();
  await runtime.timetables.adopt('city', await timetableFrom(tables));
  return { runtime, api: await serveApi(runtime) };
}

it('draws each distinct path of a line once, from its shape or else its stops', async () => {
  const { api } = await serve(TABLES);
  const near = (lon: number, lat: number) => [expect.closeTo(lon, 3), expect.closeTo(lat, 3)];
  const properties = { id: 'r1', name: 'M', color: '#aa0000', mode: 'metro' };
  expect(await featuresIn(api, 'routes', CITY_TILE)).toMatchObject([
    { properties, geometry: { coordinates: [near(24.94, 60.17), near(24.945, 60.18), near(24.95, 60.17)] } },
    { properties, geometry: { coordinates: [near(24.95, 60.17), near(24.94, 60.17)] } },
  ]);
  expect(await featuresIn(api, 'routes', [10, 0, 0])).toEqual([]);
});

it('ranks stops, and keeps low zooms light', async () => {
  const crowd = range(1_200).map((index) => stop(`c${index}`, 24.941 + index / 1e6));
  const { api } = await serve({
    ...TABLES,
    stops: [
      ...crowd,
      stop('A', 24.94, { parent_station: 'S' }),
      stop('B', 24.95),
      stop('S', 24.94, { location_type: 1 }),
    ],
  });
  const far = await featuresIn(api, 'stops', CITY_TILE);
  expect(far).toHaveLength(1_000);
  expect(far.slice(0, 3).map(({ properties }) => `${properties?.id} ${properties?.rank}`)).toEqual([
    'B 1',
    'S 1',
    'c0 3',
  ]);
  expect((await featuresIn(api, 'stops', STREET_TILE)).at(-1)).toMatchObject({
    properties: { id: 'A', name: 'A Street', station: 'S', rank: 4 },
    geometry: { coordinates: [expect.closeTo(24.94, 4), expect.closeTo(60.17, 4)] },
  });
});

it('answers 304 until a new timetable changes the tile', async () => {
  const { runtime, api } = await serve(TABLES);
  const path = `tiles/routes/${CITY_TILE.join('/')}.mvt`;
  const headers = { 'if-none-match': (await api.fetch(path)).headers.get('etag') ?? '' };
  expect((await api.fetch(path, { headers })).status).toBe(304);
  await runtime.timetables.adopt('city', await timetableFrom({ ...TABLES, shapes: null }));
  expect((await api.fetch(path, { headers })).status).toBe(200);
  expect((await api.fetch('tiles/routes/1/2/0.mvt')).status).toBe(404);
  expect((await api.fetch('tiles/rivers/0/0/0.mvt')).status).toBe(400);
});

it.each(['districts', 'hexagons'])('has %s with the ids of the area speeds', async (kind) => {
  const file = join(scratchFolder(), 'areas.geojson');
  writeFileSync(file, strips({ west: [0, 2_000], east: [2_000, 9_000] }));
  const runtime = await runtimes.open({
    config: testConfig([testNetwork({ areas: kind === 'districts' ? file : null })]),
  });
  await runtime.start(startDiffer, startAggregator);
  for (const snapshot of snapshotsOf(drive('v1', steadily({ every: 120 })))) await sendSnapshot(runtime, snapshot);
  await untilDrained(runtime);
  const api = await serveApi(runtime);

  const listed = (await api.list('areas')).map(({ id, name }) => `${id} ${name}`);
  const drawn = (await featuresIn(api, 'areas', [8, 135, 127])).map(
    ({ properties }) => `${properties?.id} ${properties?.name ?? null}`,
  );
  expect(listed.length).toBeGreaterThan(1);
  expect(drawn.sort()).toEqual(listed);
});
