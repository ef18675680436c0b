import { at, hashText } from '@linepulse/base';
import { byFeedOrder } from '@linepulse/model';
import { feedOrderOf, type Runtime } from '@linepulse/pipeline';
import type { Database } from '@linepulse/store';
import { countedRuns, type FeedSamples, tripOf } from '../core/feed-window.ts';
import type { Run } from '../core/sampler.ts';
import { SAMPLES } from '../pending.ts';

/** 52 bits, so that no two of a country's trips are likely to share one. */
const hashOf = (run: Run): number => hashText(tripOf(run)) * 2 ** 20 + (hashText(`.${tripOf(run)}`) >>> 12);

/**
 * Notes which trips the stored parts of one window counted, before their samples leave Redis.
 *
 * @param isContested whether a feed may still come and take some, for which the samples must be kept
 */
export async function storeCountedTrips(db: Database, network: string, parts: FeedSamples[], isContested: boolean) {
  for (const [index, counted] of countedRuns(parts).entries()) {
    const { feed, start, seconds, snapshots, runs } = at(parts, index);
    if (runs.length === 0) continue;
    const samples = isContested ? SAMPLES.encode({ start, seconds, snapshots, runs }) : null;
    await db.query(
      `INSERT INTO window_trips SELECT id, $4, $5 FROM window_spans
       WHERE network = $1 AND start = to_timestamp($2) AND tier = 'window' AND feed = $3
       ON CONFLICT (span_id) DO UPDATE SET trips = excluded.trips, samples = excluded.samples`,
      [network, start, feed, [...new Set(counted.map(hashOf))], samples],
    );
  }
}

/**
 * The parts of one window, with those that have left Redis, in the order of the config. Where the samples of such a part
 * were not kept, the others go without the trips that it counted.
 */
export async function withStoredParts(runtime: Runtime, network: string, parts: FeedSamples[]): Promise<FeedSamples[]> {
  const rows = await runtime.db.query<{ feed: string; trips: number[]; samples: Buffer | null }>(
    `SELECT feed, trips, samples FROM window_trips JOIN window_spans ON id = span_id
     WHERE network = $1 AND start = to_timestamp($2) AND tier = 'window' AND feed <> ALL ($3)`,
    [network, parts[0]?.start, parts.map(({ feed }) => feed)],
  );
  if (rows.length === 0) return parts;
  const counted = new Set(rows.flatMap(({ trips, samples }) => (samples ? [] : trips)));
  const kept = rows.flatMap(({ feed, samples }) =>
    samples ? { ...SAMPLES.decode(samples), feed, partial: false } : [],
  );
  const inOrder = byFeedOrder(feedOrderOf(runtime, network));
  return [...parts, ...kept]
    .map((part) => ({ ...part, runs: part.runs.filter((run) => !counted.has(hashOf(run))) }))
    .sort((a, b) => inOrder(a.feed, b.feed));
}
