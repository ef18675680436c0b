import { isBacklogged, readStorageFact } from '@linepulse/pipeline';
import type { Shortage } from '@linepulse/services';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { watchDisk } from './disk-watch.ts';

const runtimes = useRuntimes();

it('pauses the sources while the disk is short of room, and lets them go on', async () => {
  const runtime = await runtimes.open();
  let shortage: Shortage | null = { freeBytes: 1, neededBytes: 2 };
  await runtime.start((given) => watchDisk(given, async () => shortage));
  await expect.poll(() => isBacklogged(runtime.broker, 'city'), PATIENTLY).toBe(true);
  expect(await readStorageFact(runtime.broker, 'diskPause')).toMatchObject(shortage);
  shortage = null;
  await expect.poll(() => isBacklogged(runtime.broker, 'city'), PATIENTLY).toBe(false);
});
