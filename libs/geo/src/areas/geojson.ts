import { InputError, messageOf } from '@linepulse/base';
import { z } from 'zod';
import type { Areas } from './areas.ts';
import { type Described, nameAreas } from './naming.ts';
import { boxOf, type Corner, type Outlined, polygonAreas } from './polygons.ts';

export const MAX_AREAS_BYTES = 50 * 2 ** 20;
const MAX_AREAS = 50_000;
const CONVERT = 'Save it as GeoJSON in WGS 84, in QGIS or with: ogr2ogr -t_srs EPSG:4326 areas.geojson YOUR-FILE';

// ETRS89, NAD83 and GDA are in degrees too, and within two metres of WGS 84.
const DEGREE_SYSTEMS = /(CRS:?8[34]h?|\b(4326|4979|4258|4269|4283|7844))\/?$/i;

const OTHER_FORMATS: [RegExp, string][] = [
  [/^\0\0'\n/, 'a Shapefile'],
  [/^PK/, 'a zip archive, such as a Shapefile or KMZ'],
  [/^SQLite/, 'a GeoPackage'],
  [/^\s*</, 'KML or other XML'],
];

const corner = z.custom<Corner>(
  (value) => Array.isArray(value) && Number.isFinite(value[0]) && Number.isFinite(value[1]),
  'expected [longitude, latitude] as numbers',
);
const polygon = z.array(z.array(corner));
const polygons = z.discriminatedUnion('type', [
  z.object({ type: z.literal('Polygon'), coordinates: polygon.transform((rings) => [rings]) }),
  z.object({ type: z.literal('MultiPolygon'), coordinates: z.array(polygon) }),
]);
const geometry = z.looseObject({ type: z.string() });
const feature = z.object({
  id: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).nullish().catch(null),
  geometry: geometry.extend({ geometries: z.array(geometry).optional() }).nullish(),
});
const document = z.looseObject({
  type: z.string(),
  crs: z
    .object({ properties: z.object({ name: z.string().optional(), code: z.unknown().optional() }) })
    .nullish()
    .catch(null),
  features: z.array(z.unknown()).optional(),
});

const fault = (problem: string, advice = CONVERT) => new InputError('bad-areas', problem, advice);

/** Reads districts from GeoJSON. An error's message is the rest of a sentence that starts with the file's name. */
export function parseAreas(text: string): Areas {
  const areas = nameAreas(featuresIn(text).flatMap(describe));
  if (areas.length === 0) throw fault('has no polygons.', 'Areas are Polygon or MultiPolygon features.');
  refuseOtherCoordinates(areas);
  return polygonAreas(areas);
}

function featuresIn(text: string): unknown[] {
  const format = OTHER_FORMATS.find(([start]) => start.test(text))?.[1];
  if (format) throw fault(`is ${format}, not GeoJSON.`);
  const { data } = document.safeParse(parseJson(text));
  if (!data) throw fault('is JSON, but not GeoJSON.');
  if (data.type === 'Topology') throw fault('is TopoJSON, not GeoJSON.');
  const system = data.crs?.properties.name ?? data.crs?.properties.code;
  if (system && !DEGREE_SYSTEMS.test(String(system))) throw fault(`is in the projection ${system}, not in WGS 84.`);
  const features = data.features ?? [data.type === 'Feature' ? data : { geometry: data }];
  if (features.length > MAX_AREAS) throw fault(`has more than ${MAX_AREAS} features.`, 'Merge or leave out some.');
  return features;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw fault(text.trim() === '' ? 'is empty.' : `is not valid JSON: ${messageOf(error)}.`);
  }
}

/** Points and lines, such as labels and borders, are passed over. */
function describe(given: unknown, index: number): Described | [] {
  const parse = <Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> => {
    const { data, error } = schema.safeParse(value);
    if (error) throw fault(`has a fault in feature ${index + 1}: ${error.issues[0]?.message}.`);
    return data;
  };
  const { id, properties, geometry } = parse(feature, given);
  const found = (geometry?.geometries ?? (geometry ? [geometry] : []))
    .filter(({ type }) => type.endsWith('Polygon'))
    .flatMap((part) => parse(polygons, part).coordinates)
    .filter(([outer = []]) => outer.length >= 3)
    .map((rings) => rings.map((ring) => ring.map(([lon, lat]): Corner => [lon, lat])));
  return found.length > 0 ? { id, properties, polygons: found } : [];
}

function refuseOtherCoordinates(areas: Outlined[]): void {
  const [west, south, east, north] = boxOf(areas.flatMap((area) => area.polygons.flat(2)));
  // Rounding leaves outlines that were cut at the 180th meridian a hair beyond it.
  const [widest, highest] = [Math.max(-west, east), Math.max(-south, north)];
  if (widest <= 180.001 && highest <= 90.001) return;
  if (widest <= 90 && highest <= 180) {
    throw fault('has latitude and longitude swapped.', 'GeoJSON puts the longitude first.');
  }
  throw fault(`has coordinates such as [${east}, ${north}], so it is in a projection other than WGS 84.`);
}
