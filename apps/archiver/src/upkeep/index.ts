import type { NetworkConfig } from '@linepulse/config';
import { keepFilesReady } from '@linepulse/history';
import { type Runtime, readDifferStatus } from '@linepulse/pipeline';
import { STATISTICS } from '@linepulse/statistics';
import { createDiskCap } from './disk-cap.ts';
import { expireArchives } from './prune-archive.ts';
import { expireSome, noteRetention } from './retention.ts';

const MAX_STEPS_PER_ROUND = 200;

/** With more trips than this live at once, keeping today's file ready costs as much as reading the feeds. */
const COUNTRY_TRIPS = 10_000;

async function isCountry({ broker }: Runtime, { id: network, feeds }: NetworkConfig): Promise<boolean> {
  const statuses = await Promise.all(feeds.map(({ id: feed }) => readDifferStatus(broker, { network, feed })));
  return statuses.reduce((sum, { keys }) => sum + keys.trip, 0) > COUNTRY_TRIPS;
}

/** Makes the function that does one round of retention, roll-ups and the disk cap. It gives how many steps it took, if any. */
export function createUpkeep(runtime: Runtime, signal?: AbortSignal): () => Promise<{ steps: number } | null> {
  const { config } = runtime;
  const history = STATISTICS.flatMap((statistic) => statistic.history);
  // Until today's settings are noted, rows would go by those of before.
  let isNoted = false;
  const chores = [
    () => expireArchives(runtime),
    async () => {
      await noteRetention(runtime);
      isNoted = true;
    },
    ...STATISTICS.map(
      ({ upkeep }) =>
        () =>
          upkeep?.(runtime),
    ),
    ...history.map((rows) => () => isNoted && expireSome(runtime, rows)),
    createDiskCap(runtime, history),
    ...config.networks.map((network) => async () => {
      await keepFilesReady(runtime, network, { signal, isCostly: () => isCountry(runtime, network) });
    }),
  ];
  return async () => {
    // A database that is down must not keep the archive from being pruned, nor the other way round.
    const failures: unknown[] = [];
    let steps = 0;
    for (const chore of chores) {
      try {
        for (let count = 0; count < MAX_STEPS_PER_ROUND && !signal?.aborted && (await chore()); count++) steps++;
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
    return steps > 0 ? { steps } : null;
  };
}
