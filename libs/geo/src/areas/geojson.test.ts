import { placeAt, rectangle } from '@linepulse/tools/testing/drives';
import { describe, expect, it } from 'vitest';
import { parseAreas } from './geojson.ts';

const SQUARE = { type: 'Polygon', coordinates: [rectangle(0, 1_000)] };
const feature = (properties: unknown, more: object = {}) => ({
  type: 'Feature',
  properties,
  geometry: SQUARE,
  ...more,
});
const collection = (features: unknown[], more: object = {}) =>
  JSON.stringify({ type: 'FeatureCollection', features, ...more });
const crs = (name: string) => ({ crs: { type: 'name', properties: { name } } });
const withCorners = (...corners: unknown[]) => JSON.stringify({ type: 'Polygon', coordinates: [corners] });

it('knows holes, islands and overlaps', () => {
  const ringAndIsland = [[rectangle(0, 900), rectangle(300, 600, -100, 100)], [rectangle(2_000, 3_000)]];
  const geometry = { type: 'MultiPolygon', coordinates: ringAndIsland };
  const areas = parseAreas(collection([feature({ id: 'ring' }, { geometry }), feature({ id: 'square' })]));
  expect([100, 450, 1_500, 2_500].map((east) => areas.idsAt(placeAt(east)).sort())).toEqual([
    ['ring', 'square'],
    ['square'],
    [],
    ['ring'],
  ]);
});

describe('ids and names', () => {
  it('are the same when accents are saved as separate characters', () => {
    const { listed } = parseAreas(collection([feature({ name: 'To\u0308o\u0308lo\u0308' })]));
    expect(listed).toEqual([{ id: 'T\u00f6\u00f6l\u00f6', name: 'T\u00f6\u00f6l\u00f6' }]);
  });

  it.each([
    { properties: { id: '007', name: 'Docks' }, id: '007', name: 'Docks' },
    { properties: { ID: 0, NAME: ' Docks ' }, id: '0', name: 'Docks' },
    { properties: { OBJECTID: 1, GEOID20: '25025', NAMELSAD20: 'Docks' }, id: '25025', name: 'Docks' },
    { properties: { tunnus: '12', nimi_fi: 'Kallio' }, id: '12', name: 'Kallio' },
    { properties: { fid: 4, Ward_Name: 'Docks' }, id: '4', name: 'Docks' },
    { properties: { name: 'Docks' }, more: { id: 17 }, id: '17', name: 'Docks' },
    { properties: { id: null, Name: 'Docks' }, id: 'Docks', name: 'Docks' },
    { properties: null, id: 'area-1', name: 'area-1' },
  ])('come from $properties', ({ properties, more, id, name }) => {
    expect(parseAreas(collection([feature(properties, more)])).listed).toEqual([{ id, name }]);
  });

  it('join the parts of one area, and tell apart areas that only share an id', () => {
    const features = [
      ['1', 'A'],
      ['1', 'A'],
      ['1', 'B'],
      ['1-2', 'C'],
    ].map(([id, name]) => feature({ id, name }));
    expect(parseAreas(collection(features)).listed?.map(({ id, name }) => `${id} ${name}`)).toEqual([
      '1 A',
      '1-3 B',
      '1-2 C',
    ]);
  });
});

it.each([
  { form: 'a single feature', text: JSON.stringify(feature({})) },
  { form: 'a bare geometry', text: JSON.stringify(SQUARE) },
  { form: 'what QGIS writes', text: collection([feature({})], crs('urn:ogc:def:crs:OGC:1.3:CRS84')) },
  {
    form: 'an open ring with heights',
    text: withCorners(
      ...rectangle(0, 1_000)
        .slice(1)
        .map((corner) => [...corner, 5]),
    ),
  },
  { form: 'a geometry collection', text: JSON.stringify({ type: 'GeometryCollection', geometries: [SQUARE] }) },
  {
    form: 'labels and empty features among the areas',
    text: collection([
      feature({}),
      ...[null, { type: 'Point', coordinates: [0, 0] }].map((geometry) => feature({}, { geometry })),
    ]),
  },
])('reads $form', ({ text }) => {
  expect(parseAreas(text).idsAt(placeAt(500))).toEqual(['area-1']);
});

it.each([
  { says: 'projection urn:ogc:def:crs:EPSG::3067', text: collection([feature({})], crs('urn:ogc:def:crs:EPSG::3067')) },
  { says: 'projection other than WGS 84', text: withCorners([385e3, 6672e3], [386e3, 6672e3], [386e3, 6673e3]) },
  { says: 'swapped', text: withCorners([-33.9, 151.2], [-33.8, 151.2], [-33.8, 151.3]) },
  { says: 'Shapefile', text: "\0\0'\n\0\0" },
  { says: 'KML', text: '<?xml version="1.0"?><kml/>' },
  { says: 'TopoJSON', text: '{"type":"Topology"}' },
  { says: 'not valid JSON', text: '{"type":' },
  { says: 'is empty', text: '' },
  { says: 'no polygons', text: collection([]) },
  { says: 'feature 1: expected [longitude, latitude]', text: withCorners([0, 0], [1, null], [1, 1]) },
  { says: 'more than 50000', text: collection(Array(50_001).fill({})) },
])('refuses a file with "$says"', ({ text, says }) => {
  expect(() => parseAreas(text)).toThrow(says);
});

it('has a new version when an outline changes, but not when a name does', () => {
  const moved = { geometry: { type: 'Polygon', coordinates: [rectangle(0, 999)] } };
  const [first, renamed, reshaped] = [feature({ id: 1 }), feature({ id: 1, name: 'B' }), feature({ id: 1 }, moved)].map(
    (one) => parseAreas(collection([one])).version,
  );
  expect(renamed).toBe(first);
  expect(reshaped).not.toBe(first);
});
