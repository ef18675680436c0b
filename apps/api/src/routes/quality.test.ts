import { startAggregator } from '@linepulse/aggregator';
import { startDiffer } from '@linepulse/differ';
import { HOUR } from '@linepulse/model';
import { appendToInbox } from '@linepulse/pipeline';
import { serveApi } from '@linepulse/tools/testing/api';
import { aSnapshot, EIGHT_O_CLOCK as T } from '@linepulse/tools/testing/entities';
import { untilDrained } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();

it('gives stored hours and the open one, each finding at its worst', async () => {
  const runtime = await runtimes.open();
  await runtime.start(startDiffer, startAggregator);
  for (const [offset, unmatched] of [
    [0, 2],
    [60, 6],
    [HOUR, 1],
  ] as const) {
    const findings = [
      { code: 'unmatched-trips', message: 'Check the ids.', count: unmatched, example: `trip ${offset}` },
    ];
    const review = { findings, matchedShare: 1 - unmatched / 8, plannedShare: null };
    const message = { type: 'snapshot', snapshot: aSnapshot(T + offset) } as const;
    await appendToInbox(
      runtime.broker,
      { network: 'city', feed: 'trips' },
      { message, review, receivedAtMs: (T + offset + 4) * 1000 },
    );
  }
  await untilDrained(runtime);
  const api = await serveApi(runtime);

  expect(await api.list('quality')).toMatchObject([
    {
      feed: 'trips',
      start: '2026-01-05T08:00:00Z',
      snapshots: 2,
      meanAgeSeconds: 4,
      meanIntervalSeconds: 60,
      matchedShare: 0.5,
    },
    { start: '2026-01-05T09:00:00Z', snapshots: 1, matchedShare: 0.875, plannedShare: null },
  ]);
  expect(await api.list('quality?step=1d')).toMatchObject([
    { snapshots: 3, maxIntervalSeconds: 3_540, findings: [{ count: 6, example: 'trip 60' }] },
  ]);
});
