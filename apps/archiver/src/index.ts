/** The archiver role: keeps every accepted body on disk, and keeps all stored history within its limits. */

import { every, runActors, together } from '@linepulse/engine';
import { ARCHIVE_AFTER_MS, type Role, type Runtime, readArchiveStatus, sweepOfNetworks } from '@linepulse/pipeline';
import { inSpan } from '@linepulse/telemetry';
import { createUpkeep } from './upkeep/index.ts';
import { archiveWaiting } from './write.ts';

export { Archive, type ArchivePlace, type Rebuild, type SegmentFile } from './files/archive.ts';
export type { RunSettings } from './files/segment.ts';
export { unpackSegment } from './files/segment.ts';
export { askForRebuild } from './rebuilds.ts';
export { dataDirBytes } from './upkeep/disk-cap.ts';
export { archiveWaiting, createUpkeep };

const UPKEEP_EVERY_MS = 30_000;

/** Emptying Redis removes a scheduler without a word, and a killed worker can break its chain of jobs. */
async function scheduleUpkeep({ broker }: Runtime): Promise<void> {
  const queue = broker.queue('upkeep');
  // BullMQ keeps its schedules by the system clock.
  if (((await queue.getJobScheduler('upkeep'))?.next ?? 0) > Date.now() - UPKEEP_EVERY_MS) return;
  if ((await queue.getJobCountByTypes('waiting', 'active')) > 0) return;
  await queue.removeJobScheduler('upkeep');
  await queue.upsertJobScheduler('upkeep', { every: UPKEEP_EVERY_MS }, { opts: { telemetry: { omitContext: true } } });
}

export const startArchiver: Role = async (runtime) => {
  const { broker, config, log } = runtime;
  const stopping = new AbortController();
  const running = together(
    runActors(broker, {
      queue: 'archive',
      create:
        ({ network }) =>
        () =>
          inSpan('archive', { network }, () => archiveWaiting(runtime, network)),
      ...sweepOfNetworks(runtime, ARCHIVE_AFTER_MS + 5_000, async (network) => {
        const { waitingBytes, segments } = await readArchiveStatus(broker, network);
        return waitingBytes > 0 ? [{ actor: { network }, progress: String(segments) }] : [];
      }),
    }),
    broker.work('upkeep', createUpkeep(runtime, stopping.signal)),
    every(UPKEEP_EVERY_MS, 'Scheduling upkeep', log, () => scheduleUpkeep(runtime)),
  );
  return {
    async stop() {
      stopping.abort();
      await running.stop();
      // So that a replay after a clean stop has every body. A failure has been logged, and the bodies wait in Redis.
      for (const { id } of config.networks) await archiveWaiting(runtime, id).catch(() => {});
    },
  };
};
