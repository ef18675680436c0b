import { at } from '@linepulse/base';

// One stop with its coordinates swapped must not open the map on half the world.
const STRAY_SHARE = 0.02;

/** The least and greatest of some values, without those that lie further from the rest than the rest are wide. */
function extentOf(values: number[]): [number, number] {
  const sorted = Float64Array.from(values).sort();
  const strays = Math.floor(sorted.length * STRAY_SHARE);
  const [low, high] = [at(sorted, strays), at(sorted, sorted.length - 1 - strays)];
  const reach = Math.max(high - low, 1);
  const kept = sorted.filter((value) => value >= low - reach && value <= high + reach);
  return [at(kept, 0), at(kept, kept.length - 1)];
}

/** West, south, east and north. */
export function boundsOf(places: readonly { lat: number | null; lon: number | null }[]): number[] | null {
  const known = places.flatMap(({ lat, lon }) => (lat === null || lon === null ? [] : { lat, lon }));
  if (known.length === 0) return null;
  const [west, east] = extentOf(known.map(({ lon }) => lon));
  const [south, north] = extentOf(known.map(({ lat }) => lat));
  return [west, south, east, north];
}
