import { at, getOrCreate, range } from '@linepulse/base';
import { unpackBatches } from '@linepulse/codecs';
import { diffEnd, diffSnapshot, newDifferState } from '@linepulse/diff';
import { floorTo, type Snapshot } from '@linepulse/model';
import { aSnapshot, aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { arbitrarySnapshots, inAnyOrder, naiveWindowRows } from '@linepulse/tools/testing/naive-windows';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type FeedSamples, feedWindowsOf } from './feed-window.ts';
import { rowsOf } from './rows.ts';
import { newSamplerState, sample } from './sampler.ts';

const seed = Number(process.env.SEED ?? 1);
const DEFAULTS = { shards: 4, heartbeatSeconds: 60, evictAfterPolls: 30 };

/** One feed through the differ's and the shards' cores. */
function samplesOf(snapshots: Snapshot[], feed = 'trips', options = DEFAULTS): FeedSamples[] {
  const differ = newDifferState();
  const shards = range(options.shards).map(newSamplerState);
  const diffs = [
    ...snapshots.map((snapshot) => diffSnapshot(differ, snapshot, options)),
    diffEnd(differ, { time: 0, retire: false }, options),
  ];
  const windows = new Map<number, FeedSamples>();
  for (const { type, time, batches } of diffs) {
    for (const [shard, batch] of batches.entries()) {
      const { closed, open } = sample(at(shards, shard), feed, { type, time, ...unpackBatches([batch]) }, 300);
      for (const part of [closed ?? [], open ?? []].flat()) {
        const window = getOrCreate(windows, part.start, () => ({ ...part, feed, partial: false, runs: [] }));
        window.runs.push(...part.runs);
        window.snapshots = part.snapshots;
      }
    }
  }
  return [...windows.values()];
}

const windowsOf = (...feeds: FeedSamples[][]) =>
  [...new Set(feeds.flat().map(({ start }) => start))].flatMap((start) =>
    feedWindowsOf(feeds.flat().filter((window) => window.start === start)),
  );

const polls = (everySeconds: number, trips: (poll: number) => Snapshot['trips'], from = T) =>
  range(300 / everySeconds).map((poll) => aSnapshot(from + poll * everySeconds, { trips: trips(poll) }));

it(`equals publishing every snapshot in full, for any shard count, heartbeat and eviction (SEED=${seed})`, () => {
  const options = fc.record({
    shards: fc.integer({ min: 1, max: 16 }),
    heartbeatSeconds: fc.integer({ min: 0, max: 600 }),
    evictAfterPolls: fc.integer({ min: 1, max: 30 }),
  });
  const property = fc.property(arbitrarySnapshots, options, (snapshots, chosen) => {
    expect(inAnyOrder(rowsOf(windowsOf(samplesOf(snapshots, 'trips', chosen))))).toEqual(naiveWindowRows(snapshots));
  });
  fc.assert(property, { seed, numRuns: 200 });
});

it('counts a steady trip as often as one that flaps', () => {
  const snapshots = polls(15, (poll) => [
    aTrip('steady', { delay: 300 }),
    aTrip('flapping', { delay: poll % 2 ? 62 : 58 }),
  ]);
  expect(rowsOf(windowsOf(samplesOf(snapshots)))[0]).toMatchObject({
    count: 40,
    mean: 180,
    p50: 62,
    p90: 300,
    min: 58,
    max: 300,
  });
});

it('leaves a gap in the feed as a gap in the rows', () => {
  const rows = rowsOf(windowsOf(samplesOf([T, T + 900].map((time) => aSnapshot(time, { trips: [aTrip('t1')] })))));
  expect([...new Set(rows.map(({ start }) => start))]).toEqual(['2026-01-05T08:00:00Z', '2026-01-05T08:15:00Z']);
});

it('merges a longer span from histograms, not from percentiles', () => {
  const busy = polls(60, () => range(9).map((trip) => aTrip(`t${trip}`, { delay: 0 })));
  const quiet = polls(60, () => [aTrip('late', { delay: 600 })], T + 300);
  const [row] = rowsOf(windowsOf(samplesOf([...busy, ...quiet])), (start) => floorTo(start, 3_600));
  expect(row).toMatchObject({ count: 50, mean: 60, p50: 0, p90: 0, max: 600 });
});

describe('several feeds', () => {
  it('gives a feed no more weight for being polled faster', () => {
    const fast = samplesOf(
      polls(10, () => [aTrip('a', { delay: 0 })]),
      'fast',
    );
    const slow = samplesOf(
      polls(100, () => [aTrip('b', { delay: 300 })]),
      'slow',
    );
    const [row] = rowsOf(windowsOf(fast, slow));
    expect(row).toMatchObject({ count: 33, p50: 0, p90: 300 });
    expect(row?.mean).toBeCloseTo(150, 9);
  });

  it('counts a trip that both give a delay in the one listed first', () => {
    const first = samplesOf(
      polls(60, () => [aTrip('both', { delay: 10 }), aTrip('second-only', { delay: null })]),
      'z',
    );
    const second = samplesOf(
      polls(60, () => [aTrip('both', { delay: 500 }), aTrip('second-only', { delay: 30 })]),
      'a',
    );
    expect(rowsOf(windowsOf(first, second))[0]).toMatchObject({ count: 10, min: 10, max: 30 });
  });
});
