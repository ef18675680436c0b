import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { configFor } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { findRunningServices } from '@linepulse/services';
import { createLogger } from '@linepulse/telemetry';
import type { UpOptions } from '../commands/up.ts';
import type { Lifetime } from '../lifetime.ts';
import { openRecordings } from '../recordings/open.ts';
import { replayNetwork } from '../replay/network.ts';
import { finish, play } from '../replay/play.ts';
import type { Source } from './source.ts';

const FOLDER = 'replay';

/** Recordings, played into the live views. Each start is afresh: what the last one played can be played again. */
export async function replayedSource(paths: string[], options: UpOptions, lifetime: Lifetime): Promise<Source> {
  const recordings = openRecordings(paths, createLogger());
  const timetable =
    options.gtfs === undefined ? null : await openTimetable(options.gtfs, createLogger(), lifetime.signal);
  const network = replayNetwork(recordings, options.areas ? resolve(options.areas) : null);
  const dataDir = join(options.dataDir, FOLDER);
  if (!(await findRunningServices(dataDir))) await rm(dataDir, { recursive: true, force: true });

  return {
    config: configFor([network], process.env),
    folder: FOLDER,
    prefixSuffix: `-replay-${randomUUID()}`,
    async prepare(runtime) {
      if (timetable) await runtime.timetables.adopt(network.id, timetable);
    },
    async drive(runtime) {
      const playing = { runtime, network: network.id, signal: lifetime.signal };
      await finish(playing, recordings, await play(playing, recordings, options.speed ?? 1));
      runtime.log.info('The recording has ended. Its last state stays on show until you stop Linepulse');
    },
  };
}
