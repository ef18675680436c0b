import { at } from '@linepulse/base';
import type { Position } from 'geojson';
import { expect, it } from 'vitest';
import { createCity } from '../city.ts';

function contains(ring: Position[], lon: number, lat: number): boolean {
  const crossings = ring.slice(1).filter(([toLon = 0, toLat = 0], index) => {
    const [fromLon = 0, fromLat = 0] = at(ring, index);
    return fromLat > lat !== toLat > lat && lon < fromLon + ((lat - fromLat) / (toLat - fromLat)) * (toLon - fromLon);
  });
  return crossings.length % 2 === 1;
}

it.each([{ seed: 1 }, { seed: 2 }, { seed: 3, lines: 60 }])(
  'puts each station in exactly one district (%o)',
  (options) => {
    const city = createCity(options);
    const rings = city.districts.features.map(({ geometry }) => at(geometry.coordinates, 0));
    const stops = city.timetableTables(2026).flatMap(({ file, rows }) => (file === 'stops.txt' ? [...rows] : []));
    const stations = stops.filter(([, name, , , locationType]) => locationType === 1 && !`${name}`.endsWith(' Pier'));
    const misplaced = stations.filter(
      ([, , lon, lat]) => rings.filter((ring) => contains(ring, Number(lon), Number(lat))).length !== 1,
    );
    expect(stations.length).toBeGreaterThan(300);
    expect(misplaced).toEqual([]);
  },
);
