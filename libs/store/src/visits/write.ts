import { addDays } from '@linepulse/model';
import { condense, type Sighting, settleTrips } from '@linepulse/visits';
import type { Database, Query } from '../database.ts';
import { packTrip, sightingsIn, type TripRow } from './packing.ts';

const TRIPS_PER_TRANSACTION = 500;

/** Merges what the shards saw into the stored trips. Neither order nor repetition changes the result. */
export async function storeSightings(db: Database, network: string, sightings: Sighting[], nowMs: number) {
  const trips = condense(sightings);
  for (let start = 0; start < trips.length; start += TRIPS_PER_TRANSACTION) {
    await db.transaction((query) => merge(query, network, trips.slice(start, start + TRIPS_PER_TRANSACTION), nowMs));
  }
}

async function merge(query: Query, network: string, sightings: Sighting[], nowMs: number): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('linepulse visits'), hashtext($1))", [network]);
  const stored = await loadRelated(query, network, sightings);
  const rows = settleTrips([...stored.flatMap(sightingsIn), ...sightings]).map((trip) => packTrip(network, trip));
  await query(
    `DELETE FROM observed_trips USING unnest($2::date[], $3::text[]) AS old (date, key)
     WHERE network = $1 AND service_date = old.date AND trip_key = old.key`,
    [network, stored.map((row) => row.service_date), stored.map((row) => row.trip_key)],
  );
  await query('INSERT INTO observed_trips SELECT * FROM json_populate_recordset(NULL::observed_trips, $1)', [
    JSON.stringify(rows),
  ]);
  await query(
    `INSERT INTO observed_days AS day SELECT DISTINCT $1::text, unnest($2::date[]), 1, $3::timestamptz
     ON CONFLICT (network, service_date) DO UPDATE SET revision = day.revision + 1, written_at = excluded.written_at`,
    [network, rows.map((row) => row.service_date), new Date(nowMs)],
  );
}

/** The stored trips that may be one of these under the same name or another. */
async function loadRelated(query: Query, network: string, sightings: Sighting[]): Promise<TripRow[]> {
  const wanted = sightings.flatMap((trip) =>
    [-1, 0, 1].map((days) => ({ ...trip, date: addDays(trip.serviceDate, days) })),
  );
  const rows = await query<{ trip: TripRow }>(
    `SELECT to_json(trip) AS trip FROM observed_trips trip JOIN unnest($2::date[], $3::text[]) AS wanted (date, key)
     ON network = $1 AND service_date = wanted.date AND trip_key = wanted.key`,
    [network, wanted.map(({ date }) => date), wanted.map(({ key }) => key)],
  );
  return rows.map(({ trip }) => trip);
}

/** Deletes the oldest day that was last written before a time, and says whether there was one. */
export function deleteObservedDay(db: Database, writtenBeforeMs: number): Promise<boolean> {
  return db.transaction(async (query) => {
    const days = await query(
      `WITH day AS (
         DELETE FROM observed_days WHERE (network, service_date) = (
           SELECT network, service_date FROM observed_days WHERE written_at < $1 ORDER BY written_at, service_date LIMIT 1
         ) RETURNING network, service_date
       ), trips AS (DELETE FROM observed_trips WHERE (network, service_date) IN (SELECT * FROM day))
       SELECT 1 FROM day`,
      [new Date(writtenBeforeMs)],
    );
    return days.length > 0;
  });
}
