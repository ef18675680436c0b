import { appendSamples } from '@linepulse/pipeline';
import { type SamplerState, sample } from '@linepulse/statistics/windows';
import type { Statistic } from './statistic.ts';

export const sampleWindows: Statistic<SamplerState> = (state, entry, { runtime, keys, commit, shard, wakeWriter }) => {
  const { closed, open } = sample(state, entry.feed, entry, entry.windowSeconds);
  const step = { feed: entry.feed, shard, entryId: entry.id, nowMs: runtime.clock() };
  if (open) appendSamples(commit, keys, open, { ...step, closes: false });
  if (!closed) return;
  appendSamples(commit, keys, closed, { ...step, closes: true });
  wakeWriter();
};
