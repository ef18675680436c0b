import { isDeepStrictEqual } from 'node:util';
import type { TripRecord } from '@linepulse/observing';
import { condense, nameOfTrip, settleTrips } from '@linepulse/observing';
import { type Database, isStorable, type Query, storableText, type Transactions } from '@linepulse/store';
import type { VisitBatch } from '../core/batch.ts';
import { storeWatches } from './coverage.ts';
import { packTrip, type TripRow } from './packing.ts';
import { loadRelated } from './related.ts';

const TRIPS_PER_TRANSACTION = 500;
/** Below the most that PostgreSQL puts in an index entry. */
const MAX_NAME_BYTES = 2_000;

function storable(trip: TripRecord): TripRecord {
  const isSound =
    [trip.key, trip.tripId, trip.line, trip.startTime, trip.copyOf ?? null].every(isStorable) &&
    trip.visits.every(
      ({ stop, station, vehicleId }) => isStorable(stop) && isStorable(station) && isStorable(vehicleId),
    );
  if (isSound) return trip;
  return JSON.parse(JSON.stringify(trip), (_key, value) => (typeof value === 'string' ? storableText(value) : value));
}

function fitsIndex({ key, line, startTime }: TripRecord): boolean {
  const name = `${key}${line}${startTime}`;
  return 3 * name.length <= MAX_NAME_BYTES || Buffer.byteLength(name) <= MAX_NAME_BYTES;
}

/** Merges what the shards saw into the stored trips. Neither order nor repetition changes the result. */
export async function storeTripRecords(db: Transactions, network: string, records: TripRecord[], nowMs: number) {
  const trips = condense(records).map(storable).filter(fitsIndex);
  for (let start = 0; start < trips.length; start += TRIPS_PER_TRANSACTION) {
    await db.transaction((query) => merge(query, network, trips.slice(start, start + TRIPS_PER_TRANSACTION), nowMs));
  }
}

export async function storeVisitBatches(db: Transactions, network: string, batches: VisitBatch[], nowMs: number) {
  const [records, watches] = [batches.flatMap((batch) => batch.records), batches.flatMap((batch) => batch.watches)];
  await storeTripRecords(db, network, records, nowMs);
  await storeWatches(db, network, watches, nowMs);
}

/** Most rows differ in when they were last seen, which is quick to tell. */
const isSameRow = (row: TripRow, other: TripRow | undefined): boolean =>
  row.last_seen === other?.last_seen && isDeepStrictEqual(row, other);

const byKey = (rows: TripRow[]) => new Map(rows.map((row) => [`${row.service_date} ${row.trip_key}`, row]));

/** Stored trips that must lose some of what they hold, and what is left of each. */
interface Revision {
  revised: TripRecord[];
  revise(stored: TripRecord): TripRecord[];
}

export async function merge(
  query: Query,
  network: string,
  records: TripRecord[],
  nowMs: number,
  { revised, revise }: Revision = { revised: [], revise: (record) => [record] },
): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('linepulse visits'), hashtext($1))", [network]);
  const related = await loadRelated(query, network, [...records, ...revised]);
  const stored = related.map(({ row }) => row);
  const names = new Set(revised.map(nameOfTrip));
  const kept = related
    .flatMap((each) => each.records)
    .flatMap((one) => (names.has(nameOfTrip(one)) ? revise(one) : one));
  const settled = settleTrips([...kept, ...records]).map((trip) => packTrip(network, trip));
  const [before, after] = [byKey(stored), byKey(settled)];
  const changed = [...after].flatMap(([key, row]) => (isSameRow(row, before.get(key)) ? [] : row));
  const absorbed = [...before].flatMap(([key, row]) => (after.has(key) ? [] : row));

  for (const { service_date, trip_key } of absorbed) {
    const sql = 'DELETE FROM observed_trips WHERE network = $1 AND service_date = $2 AND trip_key = $3';
    await query(sql, [network, service_date, trip_key]);
  }
  if (changed.length + absorbed.length === 0) return;
  if (changed[0]) {
    const assignments = Object.keys(changed[0]).map((column) => `${column} = excluded.${column}`);
    await query(
      `INSERT INTO observed_trips SELECT * FROM json_populate_recordset(NULL::observed_trips, $1)
       ON CONFLICT (network, service_date, trip_key) DO UPDATE SET ${assignments.join(', ')}`,
      [JSON.stringify(changed)],
    );
  }
  await query(
    `INSERT INTO observed_days AS day SELECT DISTINCT $1::text, unnest($2::date[]), 1, $3::timestamptz
     ON CONFLICT (network, service_date) DO UPDATE SET revision = day.revision + 1, written_at = excluded.written_at`,
    [network, [...changed, ...absorbed].map((row) => row.service_date), new Date(nowMs)],
  );
}

/** Deletes the oldest day that was last written before a time, and says whether there was one. */
export function deleteObservedDay(db: Database, writtenBeforeMs: number, networks: string[]): Promise<boolean> {
  return db.transaction(async (query) => {
    const days = await query(
      `WITH day AS (
         DELETE FROM observed_days WHERE (network, service_date) = (
           SELECT network, service_date FROM observed_days WHERE written_at < $1 AND network = ANY ($2)
           ORDER BY written_at, service_date LIMIT 1
         ) RETURNING network, service_date
       ), trips AS (DELETE FROM observed_trips WHERE (network, service_date) IN (SELECT * FROM day))
       SELECT 1 FROM day`,
      [new Date(writtenBeforeMs), networks],
    );
    return days.length > 0;
  });
}
