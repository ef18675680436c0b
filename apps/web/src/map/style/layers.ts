import type { Area, TrailPoint } from '@linepulse/api/answers';
import type { FeatureCollection } from 'geojson';
import type { ExpressionSpecification as Expression, LayerSpecification } from 'maplibre-gl';
import { bandOf, SPEED_BANDS } from '../../format/scales.ts';
import { FONT, type Palette } from './palette.ts';

// Our sources and layers share a prefix, so that they cannot clash with a basemap's.
export const ownId = (name: string) => `linepulse-${name}`;

const fromTiles = (id: string, tiles: string) => ({ id: ownId(id), source: ownId(tiles), 'source-layer': tiles });
const isOneOf = (ids: Iterable<string>): Expression => ['in', ['get', 'id'], ['literal', [...ids]]];
const byZoom = (far: number | Expression, near: number | Expression): Expression => [
  'interpolate',
  ['linear'],
  ['zoom'],
  10,
  far,
  16,
  near,
];
/** Agencies' colours include pure blue and black, which would drown the vehicles, or vanish in the dark theme. */
const SOFTENING = 0.4;
const ROUND = { 'line-cap': 'round', 'line-join': 'round' } as const;

/** Without a basemap, the areas stand for the land. Hexagons have no names, and their edges mean nothing. */
export const landLayers = ({ land, boundary }: Palette): LayerSpecification[] => [
  { ...fromTiles('land', 'areas'), type: 'fill', paint: { 'fill-color': land } },
  { ...fromTiles('boundaries', 'areas'), type: 'line', filter: ['has', 'name'], paint: { 'line-color': boundary } },
];

export const speedLayers = (
  areas: readonly Area[],
  chosen: string | null,
  { halo, text }: Palette,
): LayerSpecification[] => [
  // Unseen, so that an area without a speed can be tapped too.
  { ...fromTiles('speeds', 'areas'), type: 'fill', paint: { 'fill-opacity': 0 } },
  ...SPEED_BANDS.map(
    (band): LayerSpecification => ({
      ...fromTiles(`speeds-${band.label}`, 'areas'),
      type: 'fill',
      filter: isOneOf(
        areas.filter(({ speed }) => speed !== null && bandOf(SPEED_BANDS, speed) === band).map(({ id }) => id),
      ),
      paint: { 'fill-color': band.color, 'fill-opacity': 0.5, 'fill-outline-color': halo },
    }),
  ),
  {
    ...fromTiles('chosen-area', 'areas'),
    type: 'line',
    filter: isOneOf(chosen ? [chosen] : []),
    paint: { 'line-color': text, 'line-width': 3 },
  },
];

export function routeLayer(
  shownLines: ReadonlySet<string> | null,
  isMuted: boolean,
  { routeTint }: Palette,
): LayerSpecification {
  const weight: Expression = ['match', ['get', 'mode'], ['metro', 'rail'], 2, 'tram', 1.4, 1];
  const isAlone = shownLines?.size === 1;
  return {
    ...fromTiles('routes', 'routes'),
    type: 'line',
    filter: shownLines ? isOneOf(shownLines) : true,
    layout: { ...ROUND, 'line-sort-key': weight },
    paint: {
      'line-color': ['interpolate', ['linear'], SOFTENING, 0, ['to-color', ['get', 'color']], 1, routeTint],
      'line-width': isAlone ? byZoom(3, 6) : byZoom(['*', weight, 1.1], ['*', weight, 3]),
      'line-opacity': isMuted ? 0.45 : 0.85,
    },
  };
}

/** The zooms from which a stop, and then its name, is shown, by the rank that the tiles give it. */
const STOP_ZOOMS = [
  { rank: 3, dot: 13, name: 14.5 },
  { rank: 2, dot: 12, name: 13.5 },
  { rank: 1, dot: 9, name: 12 },
];

/** @param areRanked false for a timetable without stop times, where no stop is known to matter more than another */
export function stopLayers(palette: Palette, areRanked: boolean): LayerSpecification[] {
  const ofRank = (id: string, rank: number) => ({
    ...fromTiles(`${id}-${rank}`, 'stops'),
    filter: ['==', ['get', 'rank'], rank] satisfies Expression,
  });
  const dots = STOP_ZOOMS.map(
    ({ rank, dot }): LayerSpecification => ({
      ...ofRank('stops', rank),
      type: 'circle',
      minzoom: areRanked ? dot : 0,
      paint: {
        'circle-radius': rank === 1 ? byZoom(1.8, 6) : byZoom(1, 4),
        'circle-color': palette.stop,
        'circle-stroke-color': palette.stopEdge,
        'circle-stroke-width': byZoom(0.8, 1.6),
      },
    }),
  );
  const names = STOP_ZOOMS.map(
    ({ rank, name }): LayerSpecification => ({
      ...ofRank('names', rank),
      type: 'symbol',
      minzoom: name,
      layout: {
        'text-field': ['get', 'name'],
        'text-font': [FONT],
        'text-size': byZoom(10, 13),
        'text-anchor': 'top',
        'text-offset': [0, 0.8],
        'text-padding': 10,
      },
      paint: { 'text-color': palette.label, 'text-halo-color': palette.halo, 'text-halo-width': 1.2 },
    }),
  );
  return [...dots, ...names];
}

export const trailLayers = ({ text }: Palette): LayerSpecification[] =>
  [
    { id: 'trail-edge', paint: { 'line-color': text, 'line-width': byZoom(6, 10) } },
    { id: 'trail', paint: { 'line-color': ['get', 'color'] satisfies Expression, 'line-width': byZoom(4.5, 8) } },
  ].map(({ id, paint }) => ({ id: ownId(id), source: ownId('trail'), type: 'line', layout: ROUND, paint }));

/** A segment to each point from the one before, in the colour of its speed. */
export const trailSegments = (points: readonly TrailPoint[], { stopEdge }: Palette): FeatureCollection => ({
  type: 'FeatureCollection',
  features: points.flatMap(({ lon, lat, speed, gap }, index) => {
    const before = points[index - 1];
    if (!before || gap) return [];
    return {
      type: 'Feature',
      properties: { color: speed === null ? stopEdge : bandOf(SPEED_BANDS, speed).color },
      geometry: {
        type: 'LineString',
        coordinates: [
          [before.lon, before.lat],
          [lon, lat],
        ],
      },
    };
  }),
});
