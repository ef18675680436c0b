import type { Output, ShardStage, Statistic } from '@linepulse/pipeline';
import { forgetDelays, newSamplerState, type SamplerState, type Samples, sample } from './core/sampler.ts';
import { KIND, SAMPLES } from './pending.ts';
import { rollUpNext } from './store/roll-up.ts';
import { deleteSpans } from './store/write.ts';
import { windowWriter } from './writer.ts';

/** @param closedAt the change entry that closes the window, if these are the shard's last samples for it */
function sendSamples(output: Output, feed: string, samples: Samples, closedAt: string | null): void {
  if (output.keep) {
    output.keep(KIND, { ...samples, feed, partial: closedAt === null }, samples.start, samples.seconds);
    return;
  }
  const load = closedAt || samples.runs.length > 0 ? { rows: 0, bytes: SAMPLES.encode(samples) } : null;
  output.send({ kind: KIND, name: `${samples.start} ${feed}` }, load, closedAt ? ['closed', closedAt] : undefined);
}

const inShard: ShardStage<SamplerState> = {
  tables: newSamplerState,
  // Whoever reads an open window takes the held samples from these tables.
  journaled: [],
  begin: (state, { output }) => ({
    take(entry) {
      const { closed, open } = sample(state, entry.feed, entry, entry.windowSeconds);
      if (open) sendSamples(output, entry.feed, open, null);
      if (closed) sendSamples(output, entry.feed, closed, entry.id);
    },
  }),
  forget(state, feed, { output }) {
    const ended = forgetDelays(state, feed);
    if (ended) sendSamples(output, feed, ended, null);
  },
};

export const WINDOWS: Statistic = {
  name: KIND,
  inShard,
  writer: windowWriter,
  history: [
    {
      retention: 'windowsSeconds',
      deleteSome: (db, beforeMs, networks) => deleteSpans(db, 'window', beforeMs, networks),
    },
    { retention: 'hourlySeconds', deleteSome: (db, beforeMs, networks) => deleteSpans(db, 'hour', beforeMs, networks) },
  ],
  upkeep: ({ db, clock }) => rollUpNext(db, clock()),
};
