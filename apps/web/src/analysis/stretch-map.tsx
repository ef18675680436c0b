import '../map/map.css';
import type { RunningTime, Stretch } from '@linepulse/api/answers';
import type { Feature, LineString } from 'geojson';
import {
  type ExpressionSpecification,
  type LineLayerSpecification,
  LngLatBounds,
  type StyleSpecification,
} from 'maplibre-gl';
import { useEffect, useMemo, useRef } from 'react';
import { useList } from '../api/queries.ts';
import { ownId } from '../map/style/layers.ts';
import { PALETTES } from '../map/style/palette.ts';
import { useMapStyle } from '../map/style/use-map-style.ts';
import { useMap } from '../map/use-map.ts';
import { useTheme } from '../shell/theme.ts';
import { setParameters } from '../shell/urls.ts';
import { useFilters } from './filters.tsx';
import { stretchKey } from './stretches.ts';

const STRETCHES = ownId('stretches');
const CLOSEST_ZOOM = 14;
const TAP_PIXELS = 8;
const BOLD_STRETCHES = 5;

function endsOf({ lon, lat, nextLon, nextLat }: RunningTime): [number, number][] {
  if (lon === null || lat === null || nextLon === null || nextLat === null) return [];
  return [
    [lon, lat],
    [nextLon, nextLat],
  ];
}

const widthOf = (pixels: number, widening: number): ExpressionSpecification => [
  'case',
  ['<', ['get', 'rank'], BOLD_STRETCHES],
  2 * pixels + 1 + widening,
  pixels + widening,
];

/** Each direction lies to its own right, so that both can be seen. */
const lineLayer = (id: string, widening: number, paint: LineLayerSpecification['paint']): LineLayerSpecification => ({
  id,
  source: STRETCHES,
  type: 'line',
  layout: { 'line-cap': 'round', 'line-sort-key': ['-', 0, ['get', 'rank']] },
  paint: {
    'line-width': ['interpolate', ['linear'], ['zoom'], 10, widthOf(2, widening), 15, widthOf(6, widening)],
    'line-offset': ['interpolate', ['linear'], ['zoom'], 10, 1.5, 15, 4.5],
    ...paint,
  },
});

interface StretchMapProps {
  /** The worst first, which is drawn on top where lines share a street. */
  stretches: readonly RunningTime[];
  colorOf(stretch: RunningTime): string;
  chosen: RunningTime | undefined;
}

export function StretchMap({ stretches, colorOf, chosen }: StretchMapProps) {
  const base = useMapStyle(undefined, undefined, false);
  const { text } = PALETTES[useTheme()];
  const { data: shapes } = useList<Stretch>('stretches', { line: useFilters().line }, { refresh: 'never' });
  const chosenKey = chosen ? stretchKey(chosen) : '';
  const style = useMemo((): StyleSpecification => {
    const paths = new Map(shapes?.map((shape) => [stretchKey(shape), shape.path]));
    const features = stretches
      .map(
        (stretch, rank): Feature<LineString> => ({
          type: 'Feature',
          geometry: { type: 'LineString', coordinates: paths.get(stretchKey(stretch)) ?? endsOf(stretch) },
          properties: { key: stretchKey(stretch), color: colorOf(stretch), rank },
        }),
      )
      .filter(({ geometry }) => geometry.coordinates.length > 0);
    const isChosen: LineLayerSpecification['filter'] = ['==', ['get', 'key'], chosenKey];
    return {
      ...base,
      sources: { ...base.sources, [STRETCHES]: { type: 'geojson', data: { type: 'FeatureCollection', features } } },
      layers: [
        // The routes show faintly where too few trips were timed.
        ...base.layers.map((layer) =>
          layer.id === ownId('routes') && layer.type === 'line'
            ? { ...layer, paint: { 'line-color': text, 'line-opacity': 0.15 } }
            : layer,
        ),
        lineLayer(STRETCHES, 0, { 'line-color': ['get', 'color'] }),
        { ...lineLayer(ownId('halo'), 6, { 'line-color': text }), filter: isChosen },
        { ...lineLayer(ownId('chosen'), 1, { 'line-color': ['get', 'color'] }), filter: isChosen },
      ],
    };
  }, [base, stretches, shapes, colorOf, chosenKey, text]);
  const [ref, map] = useMap(style);

  useEffect(() => {
    if (!map) return;
    // The page scrolls past it.
    map.cooperativeGestures.enable();
    return map.on('click', ({ point: { x, y } }) => {
      const corner = (side: number): [number, number] => [x + side * TAP_PIXELS, y + side * TAP_PIXELS];
      const near = map.queryRenderedFeatures([corner(-1), corner(1)], { layers: [STRETCHES] });
      const [worst] = near.sort((a, b) => a.properties.rank - b.properties.rank);
      setParameters({ stretch: worst?.properties.key ?? null });
    }).unsubscribe;
  }, [map]);

  const bounds = new LngLatBounds();
  for (const end of (chosen ? [chosen] : stretches).flatMap(endsOf)) bounds.extend(end);
  const corners = bounds.isEmpty() ? null : JSON.stringify(bounds.toArray());
  // A shared link names its own place.
  const framed = useRef(location.hash === '' ? null : corners);
  useEffect(() => {
    if (!map || corners === null || corners === framed.current) return;
    framed.current = corners;
    map.fitBounds(JSON.parse(corners), { padding: 32, maxZoom: CLOSEST_ZOOM, animate: false });
  }, [map, corners]);

  return (
    <div className="map-view">
      <div className="map" ref={ref} aria-busy />
    </div>
  );
}
