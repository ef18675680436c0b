/** The archiver role: keeps every accepted body on disk, and keeps all stored history within its limits. */

import { every, together } from '@linepulse/engine';
import { type Role, readArchiveStatus, runActors } from '@linepulse/pipeline';
import { createUpkeep } from './upkeep/index.ts';
import { archiveWaiting } from './write.ts';

export { Archive, type SegmentFile } from './files/archive.ts';
export type { RunSettings } from './files/segment.ts';
export { dataDirBytes } from './upkeep/disk-cap.ts';

export { archiveWaiting, createUpkeep };

// Bodies wait in Redis this long, so that a segment holds several.
const WRITE_EVERY_MS = 15_000;
const UPKEEP_EVERY_MS = 30_000;

export const startArchiver: Role = async (runtime) => {
  const { broker, config, log } = runtime;
  const stopping = new AbortController();
  const keepUp = createUpkeep(runtime, stopping.signal);
  const running = together(
    runActors(runtime, {
      queue: 'archive',
      sweepEveryMs: WRITE_EVERY_MS,
      withWork: async (network) => ((await readArchiveStatus(broker, network)).waitingBytes > 0 ? [{ network }] : []),
      create:
        ({ network }) =>
        () =>
          archiveWaiting(runtime, network),
    }),
    every(UPKEEP_EVERY_MS, 'Upkeep', log, async () => {
      // Rounds that overlap do no harm, but one archiver's is enough.
      if (await broker.redis.set(`${broker.prefix}:upkeep`, 1, 'PX', UPKEEP_EVERY_MS - 1_000, 'NX')) await keepUp();
    }),
  );
  return {
    async stop() {
      stopping.abort();
      await running.stop();
      // So that a replay after a clean stop has every body.
      for (const { id } of config.networks) await archiveWaiting(runtime, id);
    },
  };
};
