import type { ShardStage, Statistic } from '@linepulse/pipeline';
import { newSamplerState, type SamplerState, sample } from './core/sampler.ts';
import { KIND, sendSamples } from './pending.ts';
import { rollUpNext } from './store/roll-up.ts';
import { deleteSpans } from './store/write.ts';
import { windowWriter } from './writer.ts';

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
};

export const WINDOWS: Statistic = {
  name: KIND,
  inShard,
  writer: windowWriter,
  history: [
    {
      retention: 'windowsSeconds',
      deleteSome: (db, beforeMs) => deleteSpans(db, 'window', beforeMs),
      underCap: { table: 'window_cells', oldest: 'the oldest windows; their roll-ups stay' },
    },
    { retention: 'hourlySeconds', deleteSome: (db, beforeMs) => deleteSpans(db, 'hour', beforeMs) },
  ],
  upkeep: ({ db, clock }) => rollUpNext(db, clock()),
};
