import type { Stop } from '@linepulse/api/answers';
import type { MapLibreMap } from 'maplibre-gl';
import { useEffect, useRef } from 'react';
import { useAnswer } from '../api/queries.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { cornersOf, frame } from './camera.ts';
import { useMapOptions } from './options.ts';

/** Moves to a line when it is chosen, and to the line or stop of a link that names no place of its own. */
export function useCamera(map: MapLibreMap | null, stop: Stop | null | undefined): void {
  const { line } = useMapOptions().filters;
  const { vehicles } = useLiveNetwork();
  const options = { enabled: line !== null, refresh: 'never' } as const;
  const { data } = useAnswer<{ bounds: number[] | null }>('line-bounds', { line }, options);
  const framedLine = useRef(location.hash ? line : null);
  const awaitedStop = useRef(location.hash ? null : new URLSearchParams(location.search).get('stop'));

  useEffect(() => {
    if (line === null) framedLine.current = null;
    if (!map || !data || framedLine.current === line) return;
    framedLine.current = line;
    const running = [...vehicles.values()].map(({ vehicle }) => vehicle).filter((vehicle) => vehicle.line === line);
    frame(map, data.bounds ? cornersOf(data.bounds) : running);
  }, [map, line, data, vehicles]);

  useEffect(() => {
    if (!map || !stop || stop.id !== awaitedStop.current) return;
    awaitedStop.current = null;
    frame(map, [stop], { animate: false });
  }, [map, stop]);
}
