import { InputError } from '@linepulse/base';
import { serviceDates } from './calendar.ts';
import type { Content } from './content.ts';
import { openSource } from './files/source.ts';
import { findTables, type TableName } from './files/table-files.ts';
import { TableReader } from './files/table-reader.ts';
import { PackedTimetable } from './packed-timetable.ts';
import { digestOf } from './serialize.ts';
import { readAgencies } from './tables/agencies.ts';
import { readLines } from './tables/lines.ts';
import { readServices } from './tables/services.ts';
import { readShapes } from './tables/shapes.ts';
import { readStopTimes } from './tables/stop-times.ts';
import { readStops } from './tables/stops.ts';
import { settleTimeZone } from './tables/time-zones.ts';
import { readFrequencies, readTrips } from './tables/trips.ts';
import type { Timetable } from './timetable.ts';

/** Such a timetable needs no stops. */
const ON_DEMAND_ONLY = 'on-demand-only';
const REQUIRED_TABLES: readonly TableName[] = ['agency', 'routes'];

/** Raise this when the same files would be read differently, so that installations import theirs once more. */
export const IMPORTER_EDITION = 2;

export interface ImportOptions {
  /** Called with the share of the tables' bytes that has been read, from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** Reads a GTFS zip or folder. A few bad rows become findings; what cannot be read throws an `InputError`. */
export async function importTimetable(path: string, { onProgress = () => {} }: ImportOptions = {}): Promise<Timetable> {
  const source = await openSource(path);
  try {
    const tables = findTables(source.files);
    const missing = REQUIRED_TABLES.find((table) => !tables.has(table));
    if (missing) throw incomplete(missing);
    const content = await readContent(new TableReader(tables, onProgress));
    if (!tables.has('stops') && !content.findings.some(({ code }) => code === ON_DEMAND_ONLY))
      throw incomplete('stops');
    return new PackedTimetable(digestOf(content), content);
  } finally {
    source.close();
  }
}

const incomplete = (table: TableName) =>
  new InputError(
    'timetable-incomplete',
    `The timetable has no ${table}.txt.`,
    'Give the whole GTFS zip, as the agency publishes it.',
  );

async function readContent(reader: TableReader): Promise<Content> {
  const agencyTable = await readAgencies(reader);
  const { agencies } = agencyTable;
  const lines = await readLines(reader, agencies);
  const stops = await readStops(reader);
  const calendar = await readServices(reader);
  const { columns: trips, tripIds, shapeIds, services } = await readTrips(reader, lines, calendar);
  const frequencies = await readFrequencies(reader, tripIds);
  const dates = serviceDates([...new Set(trips.services)].flatMap((service) => services[service] ?? []));
  const { timeZone, isForeign } = settleTimeZone(agencyTable, { lines, trips, dates }, reader.findings);
  const { stopTimes, hasOnDemand } = await readStopTimes(reader, { tripIds, stops, isForeign });
  const shapes = await readShapes(reader, shapeIds);
  if (stopTimes.count === 0 && hasOnDemand) {
    const message =
      'The timetable is of on-demand service (GTFS-Flex) alone, which has no planned times to be late against.';
    reader.findings.add(ON_DEMAND_ONLY, message);
  } else if (stopTimes.count === 0) {
    reader.findings.add('no-stop-times', 'The timetable has no stop times, so it gives names only and no delays.');
  }
  const findings = reader.findings.list();
  return { timeZone, agencies, lines, stops, services, dates, trips, frequencies, stopTimes, shapes, findings };
}
