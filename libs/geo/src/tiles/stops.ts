import { getOrCreate } from '@linepulse/base';
import type { Line, Timetable } from '@linepulse/timetable';
import type { LegacyFeature } from 'geojson-vt';
import { EXTENT, type Layer, type Pause, project, reachOf } from './tile.ts';

const MAX_STOPS_PER_TILE = 1_000;
/** Every stop is in the tiles of this zoom and above, so a map may stretch them. */
const COMPLETE_ZOOM = 14;
const STATION = 1;
const LINES_AT_INTERCHANGE = 4;

/** 1 for rail, metro and ferry stations, 2 for tram stops and interchanges, 3 for other stops, 4 for platforms. */
function rankOf(lines: Line[], isPlatform: boolean): number {
  if (isPlatform) return 4;
  if (lines.some(({ mode }) => ['rail', 'metro', 'ferry'].includes(mode))) return 1;
  return lines.length >= LINES_AT_INTERCHANGE || lines.some(({ mode }) => mode === 'tram') ? 2 : 3;
}

/** Stops and stations. A tile that would hold too many has the most important. */
export async function stopsLayer(timetable: Timetable, pause: Pause): Promise<Layer> {
  const linesAt = new Map<string, Set<Line>>();
  for (const line of timetable.lines.values()) {
    for (const { pattern } of timetable.variantsOfLine(line.id)) {
      for (const { station } of pattern.stops) getOrCreate(linesAt, station, () => new Set()).add(line);
    }
    await pause();
  }
  const stops: { x: number; y: number; lineCount: number; tags: Record<string, unknown> & { rank: number } }[] = [];
  for (const { id, name, station, lat, lon, locationType } of timetable.stops.values()) {
    if (lat === null || lon === null || locationType > STATION) continue;
    const lines = [...(linesAt.get(station) ?? [])];
    const isPlatform = station !== id && typeof timetable.stops.get(station)?.lat === 'number';
    const [x, y] = project(lon, lat);
    const tags = { id, ...(name !== null && { name }), station, rank: rankOf(lines, isPlatform) };
    stops.push({ x, y, lineCount: lines.length, tags });
    await pause();
  }
  stops.sort((a, b) => a.tags.rank - b.tags.rank || b.lineCount - a.lineCount);

  return async (tile) => {
    const { left, right, top, bottom } = reachOf(tile);
    const within = (place: number, corner: number) => Math.round((place * 2 ** tile.z - corner) * EXTENT);
    return stops
      .filter(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom)
      .slice(0, tile.z < COMPLETE_ZOOM ? MAX_STOPS_PER_TILE : undefined)
      .map(({ x, y, tags }): LegacyFeature => ({ type: 1, tags, geometry: [[within(x, tile.x), within(y, tile.y)]] }));
  };
}
