import { LngLatBounds, type MapLibreMap } from 'maplibre-gl';

const CLOSEST_ZOOM = 14.6;
const PHONE_PIXELS = 820;
const LOW_PIXELS = 450;
const MOST_PADDING_SHARE = 0.7;

/** What the panels cover. */
const PADDING = {
  desktop: { top: 48, right: 56, bottom: 48, left: 360 },
  phone: { top: 140, right: 24, bottom: 48, left: 24 },
  low: { top: 16, right: 24, bottom: 16, left: 24 },
};

export interface Place {
  lon: number | null;
  lat: number | null;
}

export const cornersOf = ([west = 0, south = 0, east = 0, north = 0]: readonly number[]): Place[] => [
  { lon: west, lat: south },
  { lon: east < west ? east + 360 : east, lat: north },
];

/** Moves the map to show these places, if any has a position. */
export function frame(map: MapLibreMap, places: readonly Place[], { animate = true } = {}): void {
  const bounds = new LngLatBounds();
  for (const { lon, lat } of places) if (lon !== null && lat !== null) bounds.extend([lon, lat]);
  if (bounds.isEmpty()) return;
  const { clientWidth, clientHeight, parentElement } = map.getContainer();
  const isPhone = clientWidth < PHONE_PIXELS && clientHeight >= LOW_PIXELS;
  const motion = { animate, duration: 900 };
  if (places.length === 1) {
    // On a phone, its details open over the lower half.
    map.flyTo({
      center: bounds.getCenter(),
      zoom: CLOSEST_ZOOM,
      offset: [0, isPhone ? -clientHeight / 4 : 0],
      ...motion,
    });
    return;
  }
  const padding = PADDING[clientHeight < LOW_PIXELS ? 'low' : isPhone ? 'phone' : 'desktop'];
  const bottom = padding.bottom + (parentElement?.querySelector('.timeline')?.clientHeight ?? 0);
  // A window too low for the padding would not be moved at all.
  const fits = padding.top + bottom < clientHeight * MOST_PADDING_SHARE;
  map.fitBounds(bounds, { padding: fits ? { ...padding, bottom } : 0, maxZoom: CLOSEST_ZOOM, ...motion });
}
