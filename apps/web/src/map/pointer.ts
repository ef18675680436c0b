import type { MapLibreMap, MapMouseEvent } from 'maplibre-gl';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Point } from './mercator.ts';
import { ownId } from './style/layers.ts';
import type { Marker } from './vehicles/marker.ts';
import type { Painter } from './vehicles/painter.ts';

const REACH_PIXELS = matchMedia('(pointer: coarse)').matches ? 16 : 5;

/** From the top down. */
const FEATURE_KINDS = [
  { kind: 'stop', layer: ownId('stops') },
  { kind: 'line', layer: ownId('routes') },
  { kind: 'area', layer: ownId('speeds') },
] as const;

export type Target =
  | { kind: 'vehicle'; marker: Marker }
  | { kind: (typeof FEATURE_KINDS)[number]['kind']; id: string; name: string | undefined };

function targetAt(map: MapLibreMap, painter: Painter, { x, y }: Point, isClick = false): Target | null {
  const marker = painter.markerAt({ x, y });
  if (marker) return { kind: 'vehicle', marker };
  const layers = map.getLayersOrder();
  for (const { kind, layer } of FEATURE_KINDS) {
    // A line cannot be opened, and would hide the area under it from a finger.
    if (isClick && kind === 'line') continue;
    const reach = kind === 'area' ? 0 : REACH_PIXELS;
    const [feature] = map.queryRenderedFeatures(
      [
        [x - reach, y - reach],
        [x + reach, y + reach],
      ],
      {
        layers: layers.filter((id) => id.startsWith(layer)),
      },
    );
    if (feature) return { kind, id: feature.properties.id, name: feature.properties.name };
  }
  return null;
}

export interface Hover extends Point {
  target: Target;
}

/** Reports clicks, and returns what the pointer is over. */
export function usePointer(map: MapLibreMap | null, painter: Painter, onPick: (target: Target | null) => void) {
  const [hover, setHover] = useState<Hover | null>(null);
  const pick = useEffectEvent(onPick);

  useEffect(() => {
    if (!map) return;
    const onMove = ({ point }: MapMouseEvent) => {
      const target = map.isMoving() ? null : targetAt(map, painter, point);
      map.getCanvas().style.cursor = target && target.kind !== 'line' ? 'pointer' : '';
      setHover(target && { x: point.x, y: point.y, target });
    };
    const subscriptions = [
      map.on('mousemove', onMove),
      map.on('click', ({ point }) => pick(targetAt(map, painter, point, true))),
      map.on('mouseout', () => setHover(null)),
      map.on('movestart', () => setHover(null)),
    ];
    return () => {
      for (const subscription of subscriptions) subscription.unsubscribe();
    };
  }, [map, painter]);

  return hover;
}
