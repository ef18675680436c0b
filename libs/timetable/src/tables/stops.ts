import type { Row } from '../files/row.ts';
import type { TableReader } from '../files/table-reader.ts';
import type { Stop } from '../timetable.ts';

/** Entrances, path nodes and boarding areas come after these, and need no position. */
const LAST_PLACED_LOCATION_TYPE = 1;

export async function readStops(reader: TableReader): Promise<Stop[]> {
  const stops = new Map<string, Stop>();
  await reader.read('stops', ['stop_id'], (row) => {
    const id = row.id('stop_id');
    if (id === null || stops.has(id)) return row.skip('repeated', 'stop_id');
    const position = positionOf(row, 'stop_lat', 'stop_lon');
    const locationType = row.integer('location_type') ?? 0;
    if (!position && locationType <= LAST_PLACED_LOCATION_TYPE) {
      reader.findings.add('stops-without-position', 'stops.txt: stops with no usable position stay off the map.', id);
    }
    stops.set(id, {
      id,
      name: row.name('stop_name'),
      code: row.text('stop_code'),
      lat: position?.lat ?? null,
      lon: position?.lon ?? null,
      station: row.id('parent_station') ?? id,
      locationType,
    });
  });
  return [...stops.values()];
}

/** Exporters write (0, 0) for a place that they do not know. In a row that overflows, the numbers may have shifted. */
export function positionOf(row: Row, latColumn: string, lonColumn: string): { lat: number; lon: number } | null {
  if (row.overflows) return null;
  const lat = row.decimal(latColumn);
  const lon = row.decimal(lonColumn);
  if (lat === null || lon === null || (lat === 0 && lon === 0)) return null;
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? { lat, lon } : null;
}
