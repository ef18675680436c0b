import { summariseSome } from '@linepulse/history';
import type { Runtime } from '@linepulse/pipeline';
import { rollUpNext } from '@linepulse/statistics/windows';
import { enforceDiskCap } from './disk-cap.ts';
import { detailInDatabase, expireSome } from './history.ts';
import { expireArchive } from './prune-archive.ts';

const MAX_STEPS_PER_ROUND = 200;

/** Makes the function that does one round of retention, roll-ups and the disk cap, each in bounded steps. */
export function createUpkeep(runtime: Runtime, signal?: AbortSignal): () => Promise<void> {
  const { db, dataDir, config, clock } = runtime;
  const inDatabase = detailInDatabase(runtime);
  const steps = [
    () => expireArchive(dataDir, clock() - config.retention.archiveSeconds * 1000),
    () => rollUpNext(db, clock()),
    () => expireSome(runtime),
    () => enforceDiskCap(runtime, inDatabase),
    ...config.networks.map((network) => () => summariseSome(runtime, network)),
  ];
  return async () => {
    // A database that is down must not keep the archive from being pruned, nor the other way round.
    const failures: unknown[] = [];
    for (const step of steps) {
      try {
        for (let count = 0; count < MAX_STEPS_PER_ROUND && !signal?.aborted; count++) if (!(await step())) break;
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  };
}
