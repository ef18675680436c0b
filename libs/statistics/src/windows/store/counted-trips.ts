import { hashText } from '@linepulse/base';
import type { Database } from '@linepulse/store';
import { countedRuns, type FeedSamples, tripOf } from '../core/feed-window.ts';
import type { Run } from '../core/sampler.ts';

/** 52 bits, so that no two of a country's trips are likely to share one. */
const hashOf = (run: Run): number => hashText(tripOf(run)) * 2 ** 20 + (hashText(`.${tripOf(run)}`) >>> 12);

/** Notes which trips the stored parts of one window counted, before their samples are let go. */
export async function storeCountedTrips(db: Database, network: string, parts: FeedSamples[]): Promise<void> {
  for (const [index, runs] of countedRuns(parts).entries()) {
    if (runs.length === 0) continue;
    await db.query(
      `INSERT INTO window_trips SELECT id, $4 FROM window_spans
       WHERE network = $1 AND start = to_timestamp($2) AND tier = 'window' AND feed = $3
       ON CONFLICT (span_id) DO UPDATE SET trips = excluded.trips`,
      [network, parts[index]?.start, parts[index]?.feed, [...new Set(runs.map(hashOf))]],
    );
  }
}

/** The parts of one window without the trips that a feed which is no longer among them has counted. */
export async function withoutCountedTrips<Part extends FeedSamples>(db: Database, network: string, parts: Part[]) {
  const rows = await db.query<{ trips: number[] }>(
    `SELECT trips FROM window_trips JOIN window_spans ON id = span_id
     WHERE network = $1 AND start = to_timestamp($2) AND tier = 'window' AND feed <> ALL ($3)`,
    [network, parts[0]?.start, parts.map(({ feed }) => feed)],
  );
  if (rows.length === 0) return parts;
  const counted = new Set(rows.flatMap(({ trips }) => trips));
  return parts.map((part) => ({ ...part, runs: part.runs.filter((run) => !counted.has(hashOf(run))) }));
}
