import 'maplibre-gl/dist/maplibre-gl.css';
import { AttributionControl, MapLibreMap, NavigationControl, type StyleSpecification, setWorkerUrl } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-worker.mjs?worker&url';
import { type RefCallback, useCallback, useEffect, useRef, useState } from 'react';
import { useNetwork } from '../shell/network.ts';
import { frame } from './camera.ts';

setWorkerUrl(workerUrl);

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
    // A tile that could not be had is no fault of the page, and the header says when the server is away.
    map.on('error', ({ error }) => console.warn(error.message));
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
    const [west = 0, south = 0, east = 0, north = 0] = bounds;
    frame(
      map,
      [
        { lon: west, lat: south },
        { lon: east < west ? east + 360 : east, lat: north },
      ],
      { animate: false },
    );
  }, [map, bounds]);

  useEffect(() => {
    map?.getContainer().setAttribute('aria-busy', 'true');
    map?.setStyle(style).triggerRepaint();
  }, [map, style]);

  return [ref, map];
}
