import './map.css';
import type { Area, Stop, TrailPoint } from '@linepulse/api/answers';
import { type MapLibreMap, Marker } from 'maplibre-gl';
import { type ReactNode, useEffect } from 'react';
import { useLines } from '../api/queries.ts';
import { formatDelay, formatSpeed } from '../format/quantities.ts';
import { useNetwork } from '../shell/network.ts';
import { setParameters } from '../shell/urls.ts';
import { Delay } from '../ui/delay.tsx';
import { Destination, LineBadge } from '../ui/line-badge.tsx';
import { PageTitle } from '../ui/page.tsx';
import { NOTHING_CHOSEN } from './options.ts';
import { useAreas } from './panels/areas.tsx';
import { type Hover, type Target, usePointer } from './pointer.ts';
import { useMapStyle } from './style/use-map-style.ts';
import { useCamera } from './use-camera.ts';
import { useMap } from './use-map.ts';
import { useVehicleLayer, type VehicleLayer } from './vehicles/use-vehicle-layer.ts';

interface NetworkMapProps extends VehicleLayer {
  title: string;
  trail?: TrailPoint[];
  /** The one to mark. */
  stop?: Stop | null;
  /** Area speeds are of the latest hours, so they have no place on a map of the past. */
  isPast?: boolean;
  /** The panels over it. */
  children(map: MapLibreMap | null): ReactNode;
}

/** Puts what was chosen on the map in the URL. */
export const select = (target: Target | null) =>
  setParameters({
    ...NOTHING_CHOSEN,
    ...(target && { [target.kind]: target.kind === 'vehicle' ? target.marker.key : target.id }),
  });

function useStopMark(map: MapLibreMap | null, stop: Stop | null | undefined): void {
  const { lat = null, lon = null } = stop ?? {};
  useEffect(() => {
    if (!map || lat === null || lon === null) return;
    const element = Object.assign(document.createElement('div'), { className: 'chosen-stop', ariaHidden: 'true' });
    const marker = new Marker({ element }).setLngLat([lon, lat]).addTo(map);
    return () => void marker.remove();
  }, [map, lat, lon]);
}

/** The network's routes, stops and areas, with a fleet of vehicles on them. */
export function NetworkMap({ title, trail, stop, isPast = false, children, ...vehicles }: NetworkMapProps) {
  const { credit } = useNetwork();
  const { data: areas } = useAreas();
  const [ref, map] = useMap(useMapStyle(areas, trail, !isPast));
  const hover = usePointer(map, useVehicleLayer(map, vehicles), (target) =>
    select(isPast && target?.kind !== 'vehicle' ? null : target),
  );
  useCamera(map, stop, isPast);
  useStopMark(map, stop);
  return (
    <div className="map-view">
      <PageTitle title={title} />
      <h1 className="visually-hidden">{title}</h1>
      {children(map)}
      <div className="map" ref={ref} aria-busy />
      {credit && <p className="map-credit truncated">Data: {credit}</p>}
      {hover && <Tooltip hover={hover} areas={areas} />}
    </div>
  );
}

const WIDEST_PIXELS = 280;

function Tooltip({ hover: { x, y, target }, areas }: { hover: Hover; areas: Area[] | undefined }) {
  const side = x > innerWidth - WIDEST_PIXELS ? 'left' : 'right';
  return (
    <div className="tooltip map-tooltip" role="tooltip" data-side={side} style={{ left: x, top: y }}>
      <Content target={target} areas={areas} />
    </div>
  );
}

function Content({ target, areas }: { target: Target; areas: Area[] | undefined }) {
  const lines = useLines();
  if (target.kind === 'vehicle') {
    const { vehicle } = target.marker;
    const { id, label, delay, speed } = vehicle;
    return (
      <>
        <strong className="row">
          <Destination of={vehicle} otherwise={`Vehicle ${label ?? id}`} className="truncated" />
        </strong>
        <div className="row">
          <Delay seconds={delay} inWords />
          {speed !== null && <span className="muted">{formatSpeed(speed)}</span>}
        </div>
      </>
    );
  }
  if (target.kind === 'stop') return <strong>{target.name ?? target.id}</strong>;
  if (target.kind === 'line') {
    return (
      <div className="row">
        <LineBadge id={target.id} />
        <span className="truncated">{lines.get(target.id)?.longName}</span>
      </div>
    );
  }
  const area = areas?.find(({ id }) => id === target.id);
  return (
    <>
      <strong>{target.name ?? 'This area'}</strong>
      <span className="muted">
        {formatSpeed(area?.speed)} · live delay {formatDelay(area?.delay)}
      </span>
    </>
  );
}
