import { Archive, archiveWaiting } from '@linepulse/archiver';
import { InputError } from '@linepulse/base';
import { HOUR, isoTime, toSeconds } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import { pendingCatchUp, type Services } from '@linepulse/services';
import type { Lifetime } from '../lifetime.ts';
import { ALL_TIME } from '../recordings/archived.ts';
import { perform } from '../replay/perform.ts';
import { scriptOfArchive } from '../replay/script.ts';

/** After the database was restored from its backup, rebuilds from the archive what came since. Live work goes on. */
export async function catchUp(lifetime: Lifetime, runtime: Runtime, services: Services): Promise<void> {
  const { dataDir, config, log } = runtime;
  const pending = await pendingCatchUp(dataDir);
  if (!pending) return;
  log.warn(`Rebuilding history since ${isoTime(toSeconds(pending.fromMs))} from the archive`);
  for (const network of await Archive.networksIn(dataDir)) {
    while ((await archiveWaiting(runtime, network).catch(() => 'done')) === 'more');
    const archive = Archive.of(dataDir, network);
    // Rows reach the database some time after their bodies came, and a feed's clock may be far from ours.
    const since = (await archive.segmentFiles()).filter(
      ({ writtenAtMs }) => writtenAtMs >= pending.fromMs - HOUR * 1000,
    );
    if (since.length === 0) continue;
    const range = { ...ALL_TIME, from: since.reduce((earliest, { from }) => Math.min(earliest, from), ALL_TIME.to) };
    try {
      const script = await scriptOfArchive(archive, range);
      await lifetime.within((inner) => perform(inner, { script, services, retention: config.retention }));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return log.error(`The history could not be rebuilt. ${error.message} ${error.advice}`);
    }
  }
  await pending.clear();
  log.info('The history is whole again');
}
