import type { TableReader } from '../files/table-reader.ts';
import type { Agency, Line, Mode } from '../timetable.ts';
import { lineColors } from './colors.ts';

/** The basic route types, then the extended ones, which come in hundreds. */
const MODES: readonly [first: number, last: number, mode: Mode][] = [
  [0, 0, 'tram'],
  [1, 1, 'metro'],
  [2, 2, 'rail'],
  [3, 3, 'bus'],
  [4, 4, 'ferry'],
  [5, 7, 'cable'],
  [11, 11, 'bus'],
  [12, 12, 'metro'],
  [100, 199, 'rail'],
  [200, 299, 'bus'],
  [300, 399, 'rail'],
  [400, 699, 'metro'],
  [700, 899, 'bus'],
  [900, 999, 'tram'],
  [1000, 1099, 'ferry'],
  [1200, 1299, 'ferry'],
  [1300, 1499, 'cable'],
];

const modeOf = (routeType: number | null): Mode =>
  MODES.find(([first, last]) => routeType !== null && first <= routeType && routeType <= last)?.[2] ?? 'other';

export async function readLines(reader: TableReader, agencies: readonly Agency[]): Promise<Line[]> {
  const onlyAgency = agencies.length === 1 ? agencies[0]?.id : null;
  const agencyIds = new Set(agencies.flatMap(({ id }) => id ?? []));
  const lines = new Map<string, Line>();
  await reader.read('routes', ['route_id'], (row) => {
    const id = row.id('route_id');
    if (id === null || lines.has(id)) return row.skip('repeated', 'route_id');
    const longName = row.name('route_long_name');
    const name = row.name('route_short_name') ?? longName;
    if (name === null) reader.findings.add('unnamed-lines', 'routes.txt: routes with no name go by their id.', id);
    const agency = row.id('agency_id');
    const isUnknown = agency !== null && agencyIds.size > 0 && !agencyIds.has(agency);
    if (isUnknown)
      reader.findings.add('unknown-agency', 'routes.txt: routes name an agency_id that agency.txt lacks.', agency);
    const routeType = row.integer('route_type');
    lines.set(id, {
      id,
      agency: onlyAgency ?? agency,
      name: name ?? id,
      longName,
      routeType,
      mode: modeOf(routeType),
      ...lineColors(id, row.text('route_color'), row.text('route_text_color')),
    });
  });
  return [...lines.values()];
}
