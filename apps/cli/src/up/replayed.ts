import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { configFor } from '@linepulse/config';
import { findRunningServices } from '@linepulse/services';
import { createLogger } from '@linepulse/telemetry';
import type { Lifetime } from '../lifetime.ts';
import { ALL_TIME } from '../recordings/archived.ts';
import { finish, play } from '../replay/play.ts';
import { archiveNamedBy, scriptOfArchive, scriptOfFiles } from '../replay/script.ts';
import type { Source, UpOptions } from './source.ts';

const FOLDER = 'replay';

/** Recordings, played into the live views. Each start is afresh: what the last one played can be played again. */
export async function replayedSource(paths: string[], options: UpOptions, lifetime: Lifetime): Promise<Source> {
  const archive = await archiveNamedBy(paths, options);
  const script = await (archive
    ? scriptOfArchive(archive, ALL_TIME, 'replay')
    : scriptOfFiles(paths, options.gtfs, createLogger(), 'watched'));
  const network = { ...script.network, areas: options.areas ? resolve(options.areas) : null };
  const config = configFor([network], process.env);
  const dataDir = join(options.dataDir, FOLDER);
  // Only what an earlier replay left: the data directory may be a folder with other things in it.
  if (!(await findRunningServices(dataDir))) {
    for (const name of ['database', 'database.open', 'backups', 'redis'])
      await rm(join(dataDir, name), { recursive: true, force: true });
  }

  return {
    config: { ...config, pipeline: { ...config.pipeline, ...script.pipeline } },
    folder: FOLDER,
    prefixSuffix: `-replay-${randomUUID()}`,
    prepare(runtime) {
      lifetime.onEnd(() => runtime.broker.dropKeys());
      return script.prepare(runtime);
    },
    async drive(runtime) {
      const playing = { runtime, network: network.id, signal: lifetime.signal, isShown: true };
      await finish(playing, script.recordings, await play(playing, script.recordings, options.speed ?? 1));
      runtime.log.info('The recording has ended. Its last state stays on show until you stop Linepulse');
    },
  };
}
