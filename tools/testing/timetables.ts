import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importTimetable, type Timetable } from '@linepulse/timetable';
import { stringify } from 'csv-stringify/sync';
import { zipSync } from 'fflate';

type Rows = readonly Record<string, string | number | null | undefined>[];
type TableName =
  'agency' | 'routes' | 'stops' | 'calendar' | 'calendar_dates' | 'trips' | 'frequencies' | 'stop_times' | 'shapes';

/**
 * Each table is rows with GTFS column names, a file's exact text or bytes, or null for no file.
 * Tables left out are made to fit the rows given: an agency in UTC, every stop, trip and route that
 * they name, and daily service from 2000 to 2099. A trip's route is `r1` unless it says otherwise.
 */
export type Tables = { [Name in TableName]?: Rows | string | Uint8Array | null } & {
  timeZone?: string;
  /** Stop times by trip id: `{ t1: 'A 08:00, B, C 08:19 08:20' }` leaves B blank and waits a minute at C. */
  calls?: Record<string, string>;
};

const EVERY_DAY = { monday: 1, tuesday: 1, wednesday: 1, thursday: 1, friday: 1, saturday: 1, sunday: 1 };

/** Builds a small timetable through the real importer. */
export const timetableFrom = (tables: Tables): Promise<Timetable> => timetableOfZip(timetableZip(tables));

export async function timetableOfZip(zip: Uint8Array): Promise<Timetable> {
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-gtfs-'));
  try {
    await writeFile(join(folder, 'gtfs.zip'), zip);
    return await importTimetable(join(folder, 'gtfs.zip'));
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Returns `path`. */
export async function writeTimetableZip(path: string, tables: Tables): Promise<string> {
  await writeFile(path, timetableZip(tables));
  return path;
}

export const timetableZip = (tables: Tables): Uint8Array => zipSync(timetableFiles(tables));

/** The bytes of each table, by file name. */
export function timetableFiles({ timeZone = 'UTC', calls = {}, ...given }: Tables): Record<string, Uint8Array> {
  const stopTimes = [...rowsOf(given.stop_times), ...Object.entries(calls).flatMap(stopTimesOf)];
  const listed = new Set(distinct(rowsOf(given.trips), 'trip_id'));
  const unlisted = distinct(stopTimes, 'trip_id').filter((id) => !listed.has(id));
  const trips = [...rowsOf(given.trips), ...unlisted.map((trip_id) => ({ trip_id }))].map((trip) => ({
    route_id: 'r1',
    service_id: 'daily',
    ...trip,
  }));
  const services = given.calendar_dates ? [] : distinct(trips, 'service_id');
  const tables = {
    agency: [{ agency_name: 'Test Transit', agency_url: 'https://example.org', agency_timezone: timeZone }],
    routes: distinct(trips, 'route_id').map((route_id) => ({ route_id, route_short_name: route_id, route_type: 3 })),
    stops: distinct(stopTimes, 'stop_id').map(stopNamed),
    calendar: services.map((service_id) => ({ service_id, ...EVERY_DAY, start_date: 20000101, end_date: 20991231 })),
    ...given,
    trips: given.trips === undefined || Array.isArray(given.trips) ? trips : given.trips,
    stop_times: given.stop_times === undefined || Array.isArray(given.stop_times) ? stopTimes : given.stop_times,
  };
  return Object.fromEntries(
    Object.entries(tables).flatMap(([name, table]) => (table === null ? [] : [[`${name}.txt`, bytesOf(table)]])),
  );
}

const rowsOf = (table: Tables[TableName]): Rows => (Array.isArray(table) ? table : []);
const distinct = (rows: Rows, column: string) => [...new Set(rows.map((row) => String(row[column])))];

/** Stops lie on a line running north from (60, 25), about 1.1 km apart. */
const stopNamed = (stop_id: string, index: number) => ({
  stop_id,
  stop_name: `Stop ${stop_id}`,
  stop_lat: (6000 + index) / 100,
  stop_lon: 25,
});

function stopTimesOf([trip_id, calls]: [string, string]): Rows {
  return calls.split(',').map((call, index) => {
    const [stop_id, arrival_time, departure_time = arrival_time] = call.trim().split(/\s+/);
    return { trip_id, arrival_time, departure_time, stop_id, stop_sequence: index + 1 };
  });
}

function bytesOf(table: Rows | string | Uint8Array): Uint8Array {
  if (table instanceof Uint8Array) return table;
  if (typeof table === 'string') return Buffer.from(table);
  const columns = [...new Set(table.flatMap(Object.keys))];
  return Buffer.from(table.length > 0 ? stringify([...table], { header: true, columns }) : '');
}
