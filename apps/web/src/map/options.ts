import { useMemo } from 'react';
import { useLines } from '../api/queries.ts';
import { setParameters, useParameters } from '../shell/urls.ts';

const DEFAULT_LAYERS = 'routes,stops';

/** What the panel of details can be about. One at most is in the URL. */
export const NOTHING_CHOSEN = { vehicle: null, stop: null, area: null };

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
  const [named, span] = [parameters.get('layers') ?? DEFAULT_LAYERS, parameters.get('span')];
  const [line, mode, agency] = [parameters.get('line'), parameters.get('mode'), parameters.get('agency')];
  // The whole style follows from these, and must not be made again when another parameter changes.
  return useMemo(() => {
    const layers = new Set(named.split(',').filter(Boolean));
    const filters = { line, mode, agency };
    const matching = [...lines.values()]
      .filter((one) => (mode ?? one.mode) === one.mode && (agency ?? one.agency) === one.agency)
      .map(({ id }) => id);
    return {
      layers,
      span: SPANS.find(({ value }) => value === span)?.value ?? '30m',
      filters,
      /** Null when nothing is filtered out. */
      shownLines: (line ?? mode ?? agency) === null ? null : new Set(line === null ? matching : [line]),
      toggle(layer: Layer) {
        const next = layers.has(layer) ? [...layers].filter((other) => other !== layer) : [...layers, layer];
        setParameters({ layers: next.join() });
      },
    };
  }, [named, span, line, mode, agency, lines]);
}
