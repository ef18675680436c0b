import { startDiffer } from '@linepulse/differ';
import { loadWindows } from '@linepulse/store';
import { aSnapshot, aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { PATIENTLY, sendSnapshot } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { rowsOf } from '@linepulse/windows';
import { expect, it } from 'vitest';
import { startAggregator } from './index.ts';

const runtimes = useRuntimes();

it('stores a window when the first snapshot past its end comes', async () => {
  const runtime = await runtimes.open();
  await runtime.start(startDiffer, startAggregator);
  for (const offset of [0, 100, 200, 300]) await sendSnapshot(runtime, aSnapshot(T + offset, { trips: [aTrip('t1')] }));
  const stored = async () => rowsOf(await loadWindows(runtime.db, { network: 'city', from: T, to: T + 600 }));
  await expect.poll(stored, PATIENTLY).toMatchObject([{ id: 'all', count: 3, mean: 60 }, { id: 'r7' }, { id: 's1' }]);
});
