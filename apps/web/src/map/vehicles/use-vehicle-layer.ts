import type { MapLibreMap } from 'maplibre-gl';
import { useEffect, useEffectEvent, useState } from 'react';
import { useLines } from '../../api/queries.ts';
import { useTheme } from '../../shell/theme.ts';
import { metresBetween, project } from '../mercator.ts';
import { useMapOptions } from '../options.ts';
import { PALETTES } from '../style/palette.ts';
import type { Fleet } from './marker.ts';
import { Painter } from './painter.ts';

const TILE_PIXELS = 512;
const FAST_METRES_A_SECOND = 20;
/** A smaller step than this is not seen, so from far away a few frames a second look as smooth as sixty. */
const VISIBLE_STEP_PIXELS = 0.25;
const LONGEST_PAUSE_MS = 250;

export interface VehicleLayer {
  fleet: Fleet;
  selectedKey: string | null;
  /** How many times faster than life the vehicles move. */
  pace: number;
}

/** Keeps the vehicles drawn over the map. */
export function useVehicleLayer(map: MapLibreMap | null, { fleet, selectedKey, pace }: VehicleLayer): Painter {
  const [painter] = useState(() => new Painter());
  const lines = useLines();
  const { shownLines } = useMapOptions();
  const palette = PALETTES[useTheme()];

  /** Returns how long the picture stays good, in milliseconds. */
  const paint = useEffectEvent((map: MapLibreMap): number => {
    const { time, markers } = fleet(performance.now());
    const { lng, lat } = map.getCenter();
    const centre = project(lng, lat);
    const worldPixels = TILE_PIXELS * 2 ** map.getZoom();
    const { width, height } = map.getCanvas().style;
    painter.paint({
      width: Number.parseFloat(width),
      height: Number.parseFloat(height),
      centre,
      worldPixels,
      time,
      markers: shownLines ? markers.filter(({ vehicle: { line } }) => line !== null && shownLines.has(line)) : markers,
      selectedKey,
      palette,
      nameOf: ({ vehicle: { line, lineName } }) => lineName ?? (line === null ? '' : (lines.get(line)?.name ?? line)),
    });
    const stepMetres = metresBetween(centre, { x: centre.x + VISIBLE_STEP_PIXELS / worldPixels, y: centre.y });
    return Math.min(LONGEST_PAUSE_MS, (1000 * stepMetres) / (FAST_METRES_A_SECOND * pace));
  });

  useEffect(() => {
    if (!map) return;
    painter.canvas.className = 'vehicles';
    map.getCanvasContainer().append(painter.canvas);
    let dueMs = 0;
    const repaint = () => {
      dueMs = performance.now() + paint(map);
    };
    const moves = map.on('move', repaint);
    let frame = requestAnimationFrame(function onFrame() {
      if (performance.now() >= dueMs && !map.isMoving()) repaint();
      frame = requestAnimationFrame(onFrame);
    });
    return () => {
      cancelAnimationFrame(frame);
      moves.unsubscribe();
    };
  }, [map, painter]);

  return painter;
}
