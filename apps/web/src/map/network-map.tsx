import type { Area, TrailPoint } from '@linepulse/api/answers';
import type { MapLibreMap } from 'maplibre-gl';
import type { ReactNode } from 'react';
import { useList } from '../api/queries.ts';
import { useNetwork } from '../shell/network.ts';
import { PageTitle } from '../ui/page.tsx';
import { useMapOptions } from './options.ts';
import { type Target, usePointer } from './pointer.ts';
import { useMapStyle } from './style/use-map-style.ts';
import { Tooltip } from './tooltip.tsx';
import { useMap } from './use-map.ts';
import { useVehicleLayer, type VehicleLayer } from './vehicles/use-vehicle-layer.ts';
import './map.css';

interface NetworkMapProps extends VehicleLayer {
  title: string;
  trail?: TrailPoint[];
  onPick?(target: Target | null): void;
  /** The panels over it. */
  children(map: MapLibreMap | null): ReactNode;
}

/** The network's routes, stops and areas, with a fleet of vehicles on them. */
export function NetworkMap({ title, trail, onPick, children, ...vehicles }: NetworkMapProps) {
  const { credit } = useNetwork();
  const { data: areas } = useList<Area>('areas', { span: useMapOptions().span }, { refresh: 'seldom' });
  const [ref, map] = useMap(useMapStyle(areas, trail));
  const hover = usePointer(map, useVehicleLayer(map, vehicles), onPick);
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
