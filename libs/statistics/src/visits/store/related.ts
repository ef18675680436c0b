import { HOUR, joinKey } from '@linepulse/model';
import type { TripRecord } from '@linepulse/observing';
import { nameOfTrip } from '@linepulse/observing';
import type { Query } from '@linepulse/store';
import { recordsIn, type TripRow } from './packing.ts';

/** Ample for a trip's parts to find each other, and too little to chain one day's trip to the next. */
const NEARBY_SECONDS = 6 * HOUR;

// Every key begins with its trip id, so the primary key finds a trip's namesakes. A new day has no statistics, so the
// planner is left no choice: OFFSET 0 keeps the lookups apart, and || '' keeps the second off the primary key.
const RELATED = `
  SELECT to_json(trip) AS trip FROM observed_trips trip WHERE ctid = ANY (ARRAY(
    SELECT found.ctid
    FROM json_to_recordset($2)
      AS wanted (date date, prefix text, line text, start text, is_dated boolean, since bigint, until bigint),
    unnest(ARRAY[date - 1, date, date + 1]) AS day,
    LATERAL (
      SELECT ctid, * FROM observed_trips
      WHERE network = $1 AND service_date = day AND trip_key >= prefix AND trip_key < prefix || chr(1114111)
        AND (start IS NULL OR start_time IS NULL OR start_time = start OR evidence IS NOT NULL)
      UNION ALL
      SELECT ctid, * FROM observed_trips
      WHERE network || '' = $1 AND service_date = day AND line = wanted.line AND start_time = start
      OFFSET 0
    ) found
    WHERE day = date
      OR (NOT (wanted.is_dated AND found.is_dated AND evidence IS NULL) AND first_seen <= until AND last_seen >= since)
  ))`;

const wantedOf = (trip: TripRecord) => ({
  date: trip.serviceDate,
  prefix: trip.tripId === null ? trip.key : joinKey(trip.tripId, ''),
  line: trip.line,
  start: trip.startTime,
  is_dated: trip.isDated,
  since: trip.firstSeen - NEARBY_SECONDS,
  until: trip.lastSeen + NEARBY_SECONDS,
});

export interface StoredTrip {
  row: TripRow;
  records: TripRecord[];
}

/** The stored trips that may be one of these, under the same name or another; and those that they in turn may be. */
export async function loadRelated(query: Query, network: string, records: TripRecord[]): Promise<StoredTrip[]> {
  const rows = new Map<string, StoredTrip>();
  const asked = new Set<string>();
  for (let wanted = records; wanted.length > 0; ) {
    for (const record of wanted) asked.add(nameOfTrip(record));
    const found = await query<{ trip: TripRow }>(RELATED, [network, JSON.stringify(wanted.map(wantedOf))]);
    const stored = found.map(({ trip }) => ({ row: trip, records: recordsIn(trip) }));
    for (const each of stored) rows.set(`${each.row.service_date} ${each.row.trip_key}`, each);
    wanted = stored.flatMap((each) => each.records).filter((record) => !asked.has(nameOfTrip(record)));
  }
  return [...rows.values()];
}
