import { startDiffer } from '@linepulse/differ';
import { hashOfLine } from '@linepulse/observing';
import { loadFeedRecords } from '@linepulse/statistics/visits';
import { aSnapshot, aTrip, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { sendSnapshot, untilDrained } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';
import { startAggregator } from './index.ts';

const runtimes = useRuntimes();

it('records to the second when a feed was watched, through a restart and an outage', async () => {
  const runtime = await runtimes.open();
  for (const seconds of [
    [7, 30],
    [60, 1_000, 1_031],
  ]) {
    const workers = await runtime.start(startDiffer, startAggregator);
    for (const second of seconds)
      await sendSnapshot(runtime, aSnapshot(T + second, { trips: [aTrip('t1', { line: 'r9' })] }));
    await untilDrained(runtime);
    await workers.stop();
  }
  const [record] = await loadFeedRecords(runtime.db, 'city', '20260105', '20260105');
  expect(record?.stretches.map((ends) => ends.map((time) => time - T).join('–'))).toEqual(['7–60', '1000–1031']);
  expect(record?.lines).toEqual([[hashOfLine('r9'), '20260105']]);
});
