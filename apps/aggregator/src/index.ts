/** The aggregator role: the shards that turn changes into statistics, and the writer that stores them. */
import { every, runActors, together } from '@linepulse/engine';
import { OFFSET, type Role, sweepOfNetworks, sweepPauseMs } from '@linepulse/pipeline';
import { tendRedis } from './chores/index.ts';
import { createShard } from './shard.ts';
import { startWriter } from './writer.ts';

/** Longer than a busy feed's changes gather for. */
const SWEEP_EVERY_MS = 6_000;

export const startAggregator: Role = async (runtime) => {
  const writer = startWriter(runtime);
  const shards = together(
    runActors(runtime.broker, {
      queue: 'aggregate',
      hasState: true,
      create: (ref) => createShard(runtime, ref),
      ...sweepOfNetworks(runtime, SWEEP_EVERY_MS, (network, offsets) =>
        offsets.shardsWithWork.map((shard) => ({
          actor: { network, shard },
          progress: offsets.text(OFFSET.shardCursor(shard)),
        })),
      ),
    }),
    every(sweepPauseMs(runtime.config, 3_000), 'Tending Redis', runtime.log, () => tendRedis(runtime)),
  );
  return { stop: () => shards.stop().then(writer.stop) };
};
