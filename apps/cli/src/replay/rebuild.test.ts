import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { Archive, archiveWaiting } from '@linepulse/archiver';
import { Commit } from '@linepulse/engine';
import { HOUR } from '@linepulse/model';
import { archiveIn, prepareForArchive } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { createLogger } from '@linepulse/telemetry';
import { EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { Lifetime } from '../lifetime.ts';
import { askForCatchUp, startRebuilding } from './rebuild.ts';

const runtimes = useRuntimes();
const city = createCity({ lines: 2, vehicles: 6, predictions: 'times' });

async function installation() {
  let [nowMs, logged] = [Date.UTC(2027, 0, 1, 12), ''];
  const destination = new PassThrough().on('data', (line) => (logged += line));
  const runtime = await runtimes.open({ clock: () => nowMs, log: createLogger({ level: 'info', destination }) });
  const archive = Archive.of(runtime.dataDir, 'city');
  return {
    runtime,
    archive,
    logged: () => logged,
    /** Archives a snapshot that no live worker reads. */
    async poll(number: number) {
      nowMs += 100_000;
      const [commit, time] = [new Commit(), T + 100 * number];
      const record = { feed: 'trips', format: 'gtfs-realtime', time, receivedAtMs: time * 1000, timetableIds: [] };
      const body = prepareForArchive(runtime, { bytes: Buffer.from(city.tripUpdates(time)), gzipped: null });
      await archiveIn(commit, runtime, 'city', record, body);
      await commit.run(runtime.broker.redis);
      await archiveWaiting(runtime, 'city');
    },
    restored: () => writeFileSync(join(runtime.dataDir, 'catch-up'), new Date(0).toISOString()),
    async rebuild() {
      nowMs += HOUR * 1000;
      await Lifetime.run(async (lifetime) => {
        await askForCatchUp(runtime);
        await lifetime.keep(startRebuilding(lifetime, runtime, runtime.options));
        await expect.poll(() => archive.readNote('rebuild'), PATIENTLY).toBeNull();
      });
    },
  };
}

it.each(['emptied', 'set back'])('rebuilds what a Redis that was %s had not stored', async (loss) => {
  const { runtime, archive, poll, rebuild, logged } = await installation();
  const { broker, db } = runtime;
  const key = broker.keys('city').named('archive:segment-time');
  await poll(0);
  const earlier = await broker.redis.dumpBuffer(key);
  for (const number of [1, 2]) await poll(number);
  expect(await archive.readNote('rebuild')).toBeNull();
  await (loss === 'emptied' ? broker.dropKeys() : broker.redis.restore(key, 0, earlier, 'REPLACE'));
  for (const number of [3, 4]) await poll(number);
  await rebuild();
  const windows = await db.query("SELECT snapshots FROM window_spans WHERE tier = 'window' ORDER BY start");
  expect(windows).toEqual([{ snapshots: 3 }, { snapshots: 2 }]);
  expect(await db.query('SELECT FROM stop_visits')).not.toEqual([]);
  expect(logged()).not.toContain('whole again');
});

it('does not call the history whole with no archive, or with one that has lost its start', async () => {
  const { archive, poll, restored, rebuild, logged, runtime } = await installation();
  restored();
  await rebuild();
  expect(logged()).toContain('is lost: it has no archive');
  await poll(0);
  await archive.noteLoss(runtime.clock() - 1);
  restored();
  await rebuild();
  expect(logged()).toContain('which has nothing before');
  expect(logged()).not.toContain('whole again');
});
