import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { startAggregator } from '@linepulse/aggregator';
import { at, getOrCreate, range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { serveApi } from '@linepulse/tools/testing/api';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { send, sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import type { Feature, MultiPolygon } from 'geojson';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';

// The naive side of this test shares no code with the product.

interface Fix {
  vehicle: string;
  time: number;
  lat: number;
  lon: number;
}

function haversine(a: Pick<Fix, 'lat' | 'lon'>, b: Pick<Fix, 'lat' | 'lon'>): number {
  const radians = Math.PI / 180;
  const across = Math.cos(a.lat * radians) * Math.cos(b.lat * radians) * Math.sin(((b.lon - a.lon) * radians) / 2) ** 2;
  return 2 * 6_371_000 * Math.asin(Math.sqrt(Math.sin(((b.lat - a.lat) * radians) / 2) ** 2 + across));
}

function contains({ coordinates }: MultiPolygon, x: number, y: number): boolean {
  let crossings = 0;
  for (const ring of coordinates.flat()) {
    let before = at(ring, 0);
    for (const corner of ring) {
      if (Number(before[1]) > y !== Number(corner[1]) > y) {
        const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = [...before, ...corner];
        if (x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)) crossings++;
      }
      before = corner;
    }
  }
  return crossings % 2 === 1;
}

function boxTestOf({ coordinates }: MultiPolygon): (x: number, y: number) => boolean {
  const [xs = [], ys = []] = [0, 1].map((axis) => coordinates.flat(2).map((corner) => at(corner, axis)));
  const [west, east, south, north] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return (x, y) => x >= west && x <= east && y >= south && y <= north;
}

/** Each vehicle's fixes on each trip, by trip id and vehicle. */
function runsIn(bodies: Buffer[]): Map<string, Fix[]> {
  const runs = new Map<string, Fix[]>();
  const lastTimes = new Map<string, number>();
  for (const { header, entity } of bodies.map((body) => bindings.transit_realtime.FeedMessage.decode(body))) {
    for (const { vehicle: report } of entity) {
      const [vehicle, time] = [String(report?.vehicle?.id), Number(report?.timestamp)];
      if (!report?.position || time < Number(header.timestamp) - 600 || time <= (lastTimes.get(vehicle) ?? 0)) continue;
      lastTimes.set(vehicle, time);
      const fix = { vehicle, time, lat: report.position.latitude, lon: report.position.longitude };
      getOrCreate(runs, `${report.trip?.tripId} ${vehicle}`, () => []).push(fix);
    }
  }
  return runs;
}

/** Consecutive fixes between leaving the first stop and last moving, without jumps and long silences. */
function stepsOf(run: Fix[]) {
  const left = run.findIndex((fix) => haversine(at(run, 0), fix) > 150);
  const arrived = run.findLastIndex((fix) => haversine(at(run, run.length - 1), fix) > 25) + 1;
  const driven = left < 0 ? [] : run.slice(left, arrived + 1);
  return driven
    .slice(1)
    .map((to, index) => ({ from: at(driven, index), to }))
    .map(({ from, to }) => ({ from, to, metres: haversine(from, to), seconds: to.time - from.time }))
    .filter(({ metres, seconds }) => seconds <= 180 && metres / seconds <= 45);
}

const tenthsOf = ({ from, to, metres, seconds }: ReturnType<typeof stepsOf>[number]) =>
  range(10).map((tenth) => ({
    x: from.lon + ((to.lon - from.lon) * (tenth + 0.5)) / 10,
    y: from.lat + ((to.lat - from.lat) * (tenth + 0.5)) / 10,
    metres: metres / 10,
    seconds: seconds / 10,
  }));

describe.skipIf(corpusIsAbsent)('the Boston recording', () => {
  const runtimes = useRuntimes();

  it('gives the trails and neighbourhood speeds of a naive calculation', { timeout: 180_000 }, async () => {
    const folder = corpusPath('recordings/boston/vehicle-positions');
    const bodies = readdirSync(folder)
      .sort()
      .map((name) => gunzipSync(readFileSync(`${folder}/${name}`)));
    const areas = corpusPath('areas/boston.geojson');
    const runtime = await runtimes.open({ config: testConfig([testNetwork({ areas })], { shards: 2 }) });
    for (const feed of bodies.map(openFeed))
      await sendSnapshot(runtime, readSnapshot(feed, feed.headerTime ?? 0, []).snapshot);
    await send(runtime, { type: 'end', time: 0, retire: false });
    await runtime.start(startDiffer, startAggregator);
    await untilDrained(runtime);
    const api = await serveApi(runtime);
    const runs = runsIn(bodies);

    const positions = await api.list<{ tripKey: string; vehicle: string }>('positions?limit=50000&from=2023-01-01');
    expect(positions).toHaveLength([...runs.values()].flat().length);

    const keys = new Map(positions.map(({ tripKey, vehicle }) => [`${tripKey?.split('~')[0]} ${vehicle}`, tripKey]));
    const longRuns = [...runs].filter(([name, run]) => keys.has(name) && run.length > 30).slice(0, 40);
    let [reported, drawn] = [0, 0];
    for (const [name, run] of longRuns) {
      const path = `trips/${encodeURIComponent(String(keys.get(name)))}/trail?vehicle=${at(run, 0).vehicle}`;
      const trail = await api.list<{ time: string; lat: number; lon: number }>(path);
      const byTime = new Map(run.map((fix) => [fix.time, fix]));
      const strays = trail.filter(
        (point) => !(haversine(byTime.get(Date.parse(point.time) / 1000) ?? { lat: 0, lon: 0 }, point) < 1),
      );
      expect(strays).toEqual([]);
      reported += run.length;
      drawn += trail.length;
    }
    expect(longRuns).toHaveLength(40);
    // What is missing are the jumps.
    expect(drawn / reported).toBeGreaterThan(0.995);

    const tenths = [...runs.values()].flatMap(stepsOf).flatMap(tenthsOf);
    const speeds = new Map((await api.list('areas?span=2h')).map(({ name, speed }) => [name, speed]));
    const features: Feature<MultiPolygon, { name: string }>[] = JSON.parse(readFileSync(areas, 'utf8')).features;
    const naive = features.map(({ geometry, properties: { name } }) => {
      const isNear = boxTestOf(geometry);
      const inside = tenths.filter(({ x, y }) => isNear(x, y) && contains(geometry, x, y));
      const total = (field: 'metres' | 'seconds') => inside.reduce((sum, step) => sum + step[field], 0);
      return { name, seconds: total('seconds'), speed: total('metres') / total('seconds') };
    });
    const busy = naive.filter(({ seconds }) => seconds > 3_600);
    expect(busy.length).toBeGreaterThan(8);
    for (const { name, speed } of busy) expect(Math.abs(Number(speeds.get(name)) / speed - 1), name).toBeLessThan(0.02);
    expect(speeds.get('Hyde Park')).toBeNull();
  });
});
