import { isNewestConfig, knownNetworks, OFFSET, Offsets, type Runtime } from '@linepulse/pipeline';
import { beginResharding, finishResharding } from './reshard.ts';
import { retireFeeds } from './retire.ts';
import { trimChanges } from './trim-changes.ts';

/** Keeps Redis small and in line with the config. Any number of processes may do this at once. */
export async function tendRedis(runtime: Runtime): Promise<void> {
  const { broker, config } = runtime;
  await broker.claimFormat();
  const mayReconcile = await isNewestConfig(broker, 'aggregator', config.revisionMs);
  for (const network of await knownNetworks(broker, config.networks)) {
    // One look serves all, as there may be hundreds of networks and seldom anything to do. Every write is fenced.
    const offsets = await Offsets.read(broker, network);
    const hasOtherShardCount = offsets.shardCount > 0 && offsets.shardCount !== config.pipeline.shards;
    if (mayReconcile && hasOtherShardCount) await beginResharding(runtime, network, config.pipeline.shards);
    if (mayReconcile) await retireFeeds(runtime, network, offsets);
    if (hasOtherShardCount || offsets.count(OFFSET.nextShardCount) > 0) await finishResharding(runtime, network);
    await trimChanges(runtime, network, offsets);
  }
}
