import type { Area, TrailPoint } from '@linepulse/api/answers';
import { useQuery } from '@tanstack/react-query';
import type { LayerSpecification, SourceSpecification, StyleSpecification } from 'maplibre-gl';
import { useMemo } from 'react';
import { getJson, networkUrl } from '../../api/client.ts';
import { useSettings } from '../../api/queries.ts';
import { useNetwork } from '../../shell/network.ts';
import { useTheme } from '../../shell/theme.ts';
import { useParameters } from '../../shell/urls.ts';
import { useMapOptions } from '../options.ts';
import { landLayers, ownId, routeLayer, speedLayers, stopLayers, trailLayers, trailSegments } from './layers.ts';
import { FONT, PALETTES } from './palette.ts';

type Basemap = Pick<StyleSpecification, 'sources' | 'layers' | 'sprite'>;

/** Without its glyph server, its labels are drawn in the page's own font. */
const withOwnFont = ({ sources, layers, sprite }: StyleSpecification): Basemap => ({
  sources,
  ...(sprite && { sprite }),
  layers: layers.map((layer) =>
    layer.type === 'symbol' ? { ...layer, layout: { ...layer.layout, 'text-font': [FONT] } } : layer,
  ),
});

const BASEMAP_RETRY_MS = 30_000;

/** Undefined until it has loaded, which with no internet is never. The map does not wait for it. */
function useBasemap(): Basemap | undefined {
  const url = useSettings().data?.basemap;
  const { origin } = useNetwork();
  return useQuery({
    queryKey: ['basemap', url],
    queryFn: async ({ signal }) => withOwnFont(await getJson(url ?? '', signal)),
    enabled: Boolean(url) && origin !== 'simulated',
    refetchInterval: ({ state }) => state.error !== null && BASEMAP_RETRY_MS,
    staleTime: Infinity,
  }).data;
}

/** Tiles of this zoom hold everything, and are stretched beyond it. */
const COMPLETE_ZOOM = 14;

const backdrop = (color: string, opacity = 1): LayerSpecification => ({
  id: ownId('backdrop'),
  type: 'background',
  paint: { 'background-color': color, 'background-opacity': opacity },
});

/** The whole style, as a value. MapLibre works out what changed. */
export function useMapStyle(
  areas: Area[] | undefined,
  trail: TrailPoint[] | undefined,
  hasSpeeds = true,
): StyleSpecification {
  const { id, origin, timetable } = useNetwork();
  const { layers, shownLines } = useMapOptions();
  const chosenArea = useParameters().get('area');
  const basemap = useBasemap();
  const palette = PALETTES[useTheme()];

  return useMemo(() => {
    const tiles = (layer: string, version: string | number | null | undefined): SourceSpecification => ({
      type: 'vector',
      tiles: [location.origin + networkUrl(id, `tiles/${layer}/{z}/{x}/{y}.mvt`, { v: version })],
      maxzoom: COMPLETE_ZOOM,
    });
    const speeds = hasSpeeds && layers.has('speeds') ? areas : undefined;
    // Only the simulated city is known to end at a shore. Beside area speeds, blue water would read as one of them.
    const ground = basemap
      ? [...basemap.layers, backdrop(palette.land, palette.veil)]
      : [backdrop(origin === 'simulated' && !speeds ? palette.water : palette.ground), ...landLayers(palette)];
    return {
      version: 8,
      ...basemap,
      sources: {
        ...basemap?.sources,
        // Hexagons come into the tiles as vehicles reach them.
        [ownId('areas')]: tiles('areas', areas?.filter(({ name }) => name === null).length || null),
        [ownId('routes')]: tiles('routes', timetable.id),
        [ownId('stops')]: tiles('stops', timetable.id),
        [ownId('trail')]: { type: 'geojson', data: trailSegments(trail ?? [], palette), tolerance: 0 },
      },
      layers: [
        ...ground,
        ...(speeds ? speedLayers(speeds, chosenArea, palette) : []),
        ...(layers.has('routes') ? [routeLayer(shownLines, Boolean(speeds ?? trail), palette)] : []),
        ...trailLayers(palette),
        ...(layers.has('stops') ? stopLayers(palette, Boolean(timetable.stopTimes)) : []),
      ],
    };
  }, [
    id,
    origin,
    timetable.id,
    timetable.stopTimes,
    layers,
    shownLines,
    basemap,
    palette,
    areas,
    trail,
    hasSpeeds,
    chosenArea,
  ]);
}
