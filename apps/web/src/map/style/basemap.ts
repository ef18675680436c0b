import { useQuery } from '@tanstack/react-query';
import type { StyleSpecification } from 'maplibre-gl';
import { getJson } from '../../api/client.ts';
import { useSettings } from '../../api/queries.ts';
import { useNetwork } from '../../shell/network.ts';
import { FONT } from './palette.ts';

export type Basemap = Pick<StyleSpecification, 'sources' | 'layers' | 'sprite'>;

/** Without its glyph server, its labels are drawn in the page's own font. */
const withOwnFont = ({ sources, layers, sprite }: StyleSpecification): Basemap => ({
  sources,
  ...(sprite && { sprite }),
  layers: layers.map((layer) =>
    layer.type === 'symbol' ? { ...layer, layout: { ...layer.layout, 'text-font': [FONT] } } : layer,
  ),
});

/** Undefined until it has loaded, which with no internet is never. The map does not wait for it. */
export function useBasemap(): Basemap | undefined {
  const url = useSettings().data?.basemap;
  const { origin } = useNetwork();
  return useQuery({
    queryKey: ['basemap', url],
    queryFn: async ({ signal }) => withOwnFont(await getJson(url ?? '', signal)),
    enabled: Boolean(url) && origin !== 'simulated',
    staleTime: Infinity,
  }).data;
}
