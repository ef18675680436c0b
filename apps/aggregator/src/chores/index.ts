import { isNewestConfig, knownNetworks } from '@linepulse/queues';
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
    if (mayReconcile) {
      await beginResharding(runtime, network, config.pipeline.shards);
      await retireFeeds(runtime, network);
    }
    await finishResharding(runtime, network);
    await trimChanges(runtime, network);
  }
}
