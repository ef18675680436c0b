import type { Stop } from '@linepulse/api/answers';
import type { MapLibreMap } from 'maplibre-gl';
import { useEffect, useRef } from 'react';
import { useAnswer } from '../api/queries.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { cornersOf, frame } from './camera.ts';
import { useMapOptions } from './options.ts';

/** Moves to a line when it is chosen, and to the line, stop or live vehicle of a link that names no place of its own. */
export function useCamera(map: MapLibreMap | null, stop: Stop | null | undefined, isPast: boolean): void {
  const { line } = useMapOptions().filters;
  const live = useLiveNetwork();
  const { vehicles } = live;
  const options = { enabled: line !== null, refresh: 'never' } as const;
  const { data } = useAnswer<{ bounds: number[] | null }>('line-bounds', { line }, options);
  const framedLine = useRef(location.hash ? line : null);
  const linked = new URLSearchParams(location.hash ? '' : location.search);
  const awaitedStop = useRef(linked.get('stop'));
  const awaitedVehicle = useRef(isPast ? null : linked.get('vehicle'));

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

  useEffect(() => {
    if (!map || awaitedVehicle.current === null) return;
    return live.subscribe(() => {
      if (!live.isWhole || awaitedVehicle.current === null) return;
      const found = live.vehicles.get(awaitedVehicle.current);
      awaitedVehicle.current = null;
      if (found) frame(map, [found.vehicle], { animate: false });
    });
  }, [map, live]);
}
