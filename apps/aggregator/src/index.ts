/** The aggregator role: the shards that turn changes into statistics, and the writer that stores them. */
import { every, together } from '@linepulse/engine';
import { type Role, runActors, sweepPauseMs } from '@linepulse/pipeline';
import { tendRedis } from './chores/index.ts';
import { createShard } from './shard.ts';
import { startWriter } from './writer/index.ts';

export const startAggregator: Role = async (runtime) =>
  together(
    runActors(runtime, {
      queue: 'aggregate',
      sweepEveryMs: 5_000,
      hasState: true,
      withWork: (network, offsets) => offsets.shardsWithWork.map((shard) => ({ network, shard })),
      create: (ref) => createShard(runtime, ref),
    }),
    startWriter(runtime),
    every(sweepPauseMs(runtime.config, 3_000), 'Tending Redis', runtime.log, () => tendRedis(runtime)),
  );
