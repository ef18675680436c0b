import type { ObservedTrip } from '@linepulse/observing';
import type { Database } from '@linepulse/store';
import { type TripRow, unpackTrip } from './packing.ts';

/** The last service date with a visit. Feeds list tomorrow's trips early, and those do not make it a day of data. */
export async function latestDayOfData(db: Database, network: string): Promise<string | null> {
  const [day] = await db.query<{ date: string | null }>(
    `SELECT to_char(coalesce(
       (SELECT service_date FROM observed_trips
        WHERE network = $1 AND array_remove(actual_arrivals || actual_departures, NULL) <> '{}'
        ORDER BY service_date DESC LIMIT 1),
       (SELECT max(date) FROM feed_watches WHERE network = $1),
       (SELECT max(service_date) FROM observed_days WHERE network = $1)
     ), 'YYYYMMDD') AS date`,
    [network],
  );
  return day?.date ?? null;
}

/** The lines of a day's trips. Null stands for the trips that name none. */
export async function linesSeenOn(db: Database, network: string, date: string) {
  const sql = 'SELECT DISTINCT line FROM observed_trips WHERE network = $1 AND service_date = $2';
  const rows = await db.query<{ line: string | null }>(sql, [network, date]);
  return rows.map(({ line }) => line);
}

export async function loadTripsOfLine(
  db: Database,
  network: string,
  date: string,
  line: string | null,
): Promise<ObservedTrip[]> {
  const rows = await db.query<{ trip: TripRow }>(
    `SELECT to_json(trip) AS trip FROM observed_trips trip
     WHERE network = $1 AND service_date = $2 AND (line = $3 OR ($3::text IS NULL AND line IS NULL)) ORDER BY trip_key`,
    [network, date, line],
  );
  return rows.map(({ trip }) => unpackTrip(trip));
}

/** By trip key, a mark that differs once the trip has been written again: the transaction that wrote its row. */
export async function loadTripVersions(db: Database, network: string, date: string): Promise<Map<string, string>> {
  const [day] = await db.query<{ versions: [string, string][] | null }>(
    `SELECT json_agg(ARRAY[trip_key, xmin::text]) AS versions FROM observed_trips WHERE network = $1 AND service_date = $2`,
    [network, date],
  );
  return new Map(day?.versions);
}

export async function loadTripsByKey(
  db: Database,
  network: string,
  date: string,
  keys: string[],
): Promise<ObservedTrip[]> {
  const rows = await db.query<{ trip: TripRow }>(
    // A new day has no statistics, and with `= ANY` the planner would read all of it.
    `SELECT to_json(trip) AS trip FROM unnest($3::text[]) AS wanted, LATERAL (
       SELECT * FROM observed_trips WHERE network = $1 AND service_date = $2 AND trip_key = wanted LIMIT 1
     ) trip`,
    [network, date, keys],
  );
  return rows.map(({ trip }) => unpackTrip(trip));
}

/** The networks that have any history. */
export async function storedNetworks(db: Database): Promise<string[]> {
  const sql = `SELECT network FROM observed_days UNION SELECT network FROM window_spans WHERE tier = 'day' ORDER BY 1`;
  return (await db.query<{ network: string }>(sql)).map(({ network }) => network);
}
