import { LngLatBounds, type MapLibreMap } from 'maplibre-gl';

const CLOSEST_ZOOM = 14.6;
const PHONE_PIXELS = 820;

/** What the panels cover. */
const PADDING = {
  desktop: { top: 48, right: 56, bottom: 48, left: 360 },
  phone: { top: 140, right: 24, bottom: 48, left: 24 },
};

export interface Place {
  lon: number | null;
  lat: number | null;
}

/** Moves the map to show these places, if any has a position. */
export function frame(map: MapLibreMap, places: readonly Place[], { animate = true } = {}): void {
  const bounds = new LngLatBounds();
  for (const { lon, lat } of places) if (lon !== null && lat !== null) bounds.extend([lon, lat]);
  if (bounds.isEmpty()) return;
  const isPhone = map.getContainer().clientWidth < PHONE_PIXELS;
  // One place goes in the middle, clear of the details that open beside or below it.
  const around = places.length > 1 ? PADDING[isPhone ? 'phone' : 'desktop'] : 0;
  const offset: [number, number] = [0, isPhone && places.length === 1 ? -map.getContainer().clientHeight / 5 : 0];
  map.fitBounds(bounds, { padding: around, offset, maxZoom: CLOSEST_ZOOM, animate, duration: 900 });
}
