import 'maplibre-gl/dist/maplibre-gl.css';
import { AttributionControl, MapLibreMap, NavigationControl, type StyleSpecification, setWorkerUrl } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-worker.mjs?worker&url';
import { type RefCallback, useCallback, useEffect, useRef, useState } from 'react';
import { useNetwork } from '../shell/network.ts';
import { cornersOf, frame } from './camera.ts';

setWorkerUrl(workerUrl);

const RETRY_MS = 5_000;

interface FailedTile {
  sourceId: string;
  tile: { tileID: { canonical: { x: number; y: number; z: number } } };
}

/** MapLibre never asks for a tile again. The header says meanwhile that the server is away. */
function retryFailedTiles(map: MapLibreMap): void {
  const failed: FailedTile[] = [];
  map.on('error', (event) => {
    console.warn(event.error.message);
    if ('tile' in event && 'sourceId' in event) failed.push(event as FailedTile);
  });
  const timer = setInterval(() => {
    // Each is named, since refreshing a whole source leaves its failed tiles loading for ever.
    for (const { sourceId, tile } of failed.splice(0)) {
      if (map.getSource(sourceId)) map.refreshTiles(sourceId, [tile.tileID.canonical]);
    }
  }, RETRY_MS);
  map.on('remove', () => clearInterval(timer));
}

function createMap(container: HTMLElement): MapLibreMap {
  try {
    // It stays flat and north up, which the vehicles' canvas relies on.
    const map = new MapLibreMap({
      container,
      style: { version: 8, sources: {}, layers: [] },
      hash: true,
      maxZoom: 18,
      // Fading labels would have the whole map drawn many times whenever a trail grows.
      fadeDuration: 0,
      maxPitch: 0,
      dragRotate: false,
      attributionControl: false,
    });
    map.touchZoomRotate.disableRotation();
    map.keyboard.disableRotation();
    map
      .addControl(new AttributionControl({}))
      .addControl(new NavigationControl({ showCompass: false }), 'bottom-right');
    retryFailedTiles(map);
    map.on('idle', () => container.removeAttribute('aria-busy'));
    return map;
  } catch (cause) {
    throw new Error('The map needs WebGL, which this browser does not offer.', { cause });
  }
}

/** A map in the element that is given the ref. It opens on the network, unless the URL names a place. */
export function useMap(style: StyleSpecification): [RefCallback<HTMLDivElement>, MapLibreMap | null] {
  const [map, setMap] = useState<MapLibreMap | null>(null);
  const isPlaced = useRef(location.hash !== '');
  const { bounds } = useNetwork();

  const ref = useCallback((container: HTMLDivElement) => {
    const created = createMap(container);
    created.once('style.load', () => setMap(created));
    return () => created.remove();
  }, []);

  useEffect(() => {
    if (!map || !bounds || isPlaced.current) return;
    isPlaced.current = true;
    frame(map, cornersOf(bounds), { animate: false });
  }, [map, bounds]);

  useEffect(() => {
    map?.getContainer().setAttribute('aria-busy', 'true');
    map?.setStyle(style).triggerRepaint();
  }, [map, style]);

  return [ref, map];
}
