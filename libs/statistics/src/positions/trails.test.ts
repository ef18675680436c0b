import { range } from '@linepulse/base';
import { diffSnapshot, newDifferState } from '@linepulse/diff';
import { Commit } from '@linepulse/engine';
import { HOUR } from '@linepulse/model';
import { drive, snapshotsOf, steadily } from '@linepulse/tools/testing/drives';
import { aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { follow } from './core/trips/follow.ts';
import { newFollowed, newFollowingState } from './core/trips/state.ts';
import { appendToTrail, readTrail } from './trails.ts';

const runtimes = useRuntimes();

// It crosses half past, where the thinned points begin a new string.
const [START, END] = [1_500, 2_200];
const reports = steadily({ start: START, seconds: END - START, every: 1 });

async function trailOf(fixes: typeof reports, perStep: number) {
  const { broker } = await runtimes.open({ databaseUrl: 'postgres://unused' });
  const [differ, following] = [newDifferState(), newFollowingState()];
  const snapshots = snapshotsOf(drive('v1', fixes));
  while (snapshots.length > 0) {
    const [followed, commit] = [newFollowed(), new Commit()];
    for (const snapshot of snapshots.splice(0, perStep)) {
      const { publication } = diffSnapshot(differ, snapshot, { heartbeatSeconds: 60, evictAfterPolls: 30 });
      follow(following, 'buses', publication, ['buses'], followed);
    }
    for (const update of followed.trails) appendToTrail(commit, broker.keys('city'), update, HOUR);
    await commit.run(broker.redis);
  }
  const trail = await readTrail(broker, 'city', { tripKey: aTrip('t1').key, spanSeconds: HOUR });
  const keys = await broker.redis.keys(`${broker.keys('city').named('trail')}*`);
  const lives = await Promise.all(keys.map((key) => broker.redis.ttl(key)));
  return { times: trail.map(({ time }) => time - T), lives };
}

it.each([1, 7, 180, 181, 1_000])('has the last 180 points, and one each 30 s before, at %i a step', async (perStep) => {
  const expected = range(END + 1).filter((second) => second > END - 180 || (second >= START && second % 30 === 0));
  expect((await trailOf(reports, perStep)).times).toEqual(expected);
});

it('has every point of a sparse feed, in keys that all expire, and none before its time', async () => {
  const { times, lives } = await trailOf(steadily({ start: START, seconds: END - START, every: 20 }), 1);
  expect(times).toEqual(range(36).map((index) => START + 20 * index));
  // The index, the ring, and a string for each half hour.
  expect(lives.map((seconds) => seconds > HOUR && seconds <= 1.5 * HOUR)).toEqual([true, true, true, true]);
});
