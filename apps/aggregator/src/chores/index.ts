import { isNewestConfig, knownNetworks, LEDGER, Ledger } from '@linepulse/queues';
import type { Runtime } from '@linepulse/runtime';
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
    const ledger = await Ledger.read(broker, network);
    const hasOtherShardCount = ledger.shardCount > 0 && ledger.shardCount !== config.pipeline.shards;
    if (mayReconcile && hasOtherShardCount) await beginResharding(runtime, network, config.pipeline.shards);
    if (mayReconcile) await retireFeeds(runtime, network, ledger);
    if (hasOtherShardCount || ledger.count(LEDGER.nextShardCount) > 0) await finishResharding(runtime, network);
    await trimChanges(runtime, network, ledger);
  }
}
