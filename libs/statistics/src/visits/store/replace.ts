import { MINUTE } from '@linepulse/model';
import type { TripRecord } from '@linepulse/observing';
import { Coverage, type Stretch, type Watch } from '@linepulse/observing';
import type { Database } from '@linepulse/store';
import { loadFeedRecords, storeWatches } from './coverage.ts';
import { recordsIn, type TripRow } from './packing.ts';
import { loadRelated } from './related.ts';
import { merge, storeTripRecords } from './write.ts';

const PAGE_TRIPS = 200;
/** This near to data that it lacks, a replay may miss a visit that was rightly found. */
const EDGE_SECONDS = 5 * MINUTE;
const ALL_DATES = ['19700101', '99991231'] as const;
const ALL_TIME: Stretch = [0, Number.MAX_SAFE_INTEGER];

/** The time of which a replay has had all the data: what it watched, less what only the stored feeds did. */
async function coveredBy(staging: Database, db: Database, network: string): Promise<Coverage> {
  const replayed = await loadFeedRecords(staging, network, ...ALL_DATES);
  const lacking = (await loadFeedRecords(db, network, ...ALL_DATES)).flatMap(({ feed, stretches }) => {
    const had = replayed.find((record) => record.feed === feed)?.stretches ?? [];
    return new Coverage(stretches).without(had).stretches;
  });
  return new Coverage(replayed.flatMap(({ stretches }) => stretches)).without(
    lacking.map(([since, until]): Stretch => [since - EDGE_SECONDS, until + EDGE_SECONDS]),
  );
}

/** What was said of a trip outside the covered time. */
function outside(covered: Coverage, trip: TripRecord): TripRecord[] {
  const isCovered = (time: number | null) => time !== null && covered.holds(time, time);
  const visits = trip.visits.filter(({ saidAt }) => !isCovered(saidAt));
  if (visits.length === 0 && covered.holds(trip.firstSeen, trip.lastSeen)) return [];
  return [{ ...trip, visits, ...(isCovered(trip.statusAt) && { status: 'listed', statusAt: null }) }];
}

/** The trips that were seen at some time in a stretch, a page at a time. */
async function* pagesOf(db: Database, network: string, [since, until]: Stretch): AsyncGenerator<TripRecord[]> {
  let after = ['-infinity', ''];
  for (;;) {
    const rows = await db.query<{ trip: TripRow }>(
      `SELECT to_json(trip) AS trip FROM observed_trips trip
       WHERE network = $1 AND (service_date, trip_key) > ($2::date, $3::text) AND last_seen >= $4 AND first_seen <= $5
       ORDER BY service_date, trip_key LIMIT ${PAGE_TRIPS}`,
      [network, ...after, since, until],
    );
    const last = rows.at(-1)?.trip;
    if (!last) return;
    yield rows.flatMap(({ trip }) => recordsIn(trip));
    after = [last.service_date, last.trip_key];
  }
}

/**
 * Puts the visits of a finished replay in place of those stored for the time that it covers. A trip loses its old
 * visits in the transaction that gives it the new ones, so this may be killed at any point, and run again.
 */
export async function replaceVisits(staging: Database, db: Database, network: string, nowMs: number): Promise<void> {
  const covered = await coveredBy(staging, db, network);
  for (const stretch of covered.stretches) {
    for await (const revised of pagesOf(db, network, stretch)) {
      const rebuilt = await staging.transaction((query) => loadRelated(query, network, revised));
      const records = rebuilt.flatMap((each) => each.records);
      const revise = (stored: TripRecord) => outside(covered, stored);
      await db.transaction((query) => merge(query, network, records, nowMs, { revised, revise }));
    }
  }
  for await (const records of pagesOf(staging, network, ALL_TIME)) await storeTripRecords(db, network, records, nowMs);
  // Last, as time that is watched and has no trips would say that none ran.
  await storeWatches(db, network, await loadWatches(staging, network), nowMs);
}

const loadWatches = (db: Database, network: string): Promise<Watch[]> =>
  db.query(
    `SELECT feed, to_char(date, 'YYYYMMDD') AS date, stretch, "lineHashes", unmatched FROM (
       SELECT feed, date, json_build_array(lower(span), upper(span)) AS stretch, '[]'::json AS "lineHashes",
         '[]'::json AS unmatched
       FROM feed_watches, unnest(watched - lost) AS span WHERE network = $1
       UNION ALL
       SELECT feed, first_date, NULL, json_build_array(line_hash), '[]' FROM feed_lines WHERE network = $1
       UNION ALL
       SELECT feed, date, NULL, '[]', json_build_array(json_build_array(line_hash, lower(span), upper(span)))
       FROM unmatched_lines, unnest(unmatched) AS span WHERE network = $1
     ) parts`,
    [network],
  );
