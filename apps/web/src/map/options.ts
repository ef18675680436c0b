import { useMemo } from 'react';
import { useLines } from '../api/queries.ts';
import { setParameters, useParameters } from '../shell/urls.ts';

const DEFAULT_LAYERS = 'routes,stops';

export type Layer = 'routes' | 'stops' | 'speeds';

export const SPANS = [
  { value: '30m', label: '30 min' },
  { value: '1h', label: '1 h' },
  { value: '2h', label: '2 h' },
  { value: '6h', label: '6 h' },
];

/** The map's layers and filters, which live in its URL. */
export function useMapOptions() {
  const parameters = useParameters();
  const lines = useLines();
  return useMemo(() => {
    const layers = new Set((parameters.get('layers') ?? DEFAULT_LAYERS).split(',').filter(Boolean));
    const filters = { line: parameters.get('line'), mode: parameters.get('mode'), agency: parameters.get('agency') };
    const { line, mode, agency } = filters;
    const matching = [...lines.values()]
      .filter((one) => (mode ?? one.mode) === one.mode && (agency ?? one.agency) === one.agency)
      .map(({ id }) => id);
    return {
      layers,
      span: SPANS.find(({ value }) => value === parameters.get('span'))?.value ?? '30m',
      filters,
      /** Null when nothing is filtered out. */
      shownLines: (line ?? mode ?? agency) === null ? null : new Set(line === null ? matching : [line]),
      toggle(layer: Layer) {
        const next = layers.has(layer) ? [...layers].filter((other) => other !== layer) : [...layers, layer];
        setParameters({ layers: next.join() });
      },
    };
  }, [parameters, lines]);
}
