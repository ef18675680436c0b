import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Archive, type ArchivePlace } from '@linepulse/archiver';
import { type NetworkConfig, networkWith, type PipelineConfig } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import type { Runtime } from '@linepulse/pipeline';
import { storeTimetable } from '@linepulse/store';
import type { Logger } from '@linepulse/telemetry';
import { deserializeTimetable } from '@linepulse/timetable';
import { usageError } from '../options.ts';
import { archivedRun, type TimeRange } from '../recordings/archived.ts';
import { openRecordings, type Pace } from '../recordings/open.ts';
import type { Recording } from '../recordings/recording.ts';

/** Everything that a replay plays, and the network that it plays it into. */
export interface Script {
  network: NetworkConfig;
  recordings: Recording[];
  /** The settings that the live run had. */
  pipeline: Partial<PipelineConfig>;
  /** Puts its timetables where the workers find them. */
  prepare(runtime: Runtime): Promise<void>;
}

function networkFor(id: string, recordings: Recording[], timeZone: string | null): NetworkConfig {
  const feeds = recordings.map(({ feed }) => ({ kind: 'recording' as const, id: feed }));
  return networkWith({ id, origin: 'replay', timeZone, feeds });
}

export async function scriptOfFiles(
  paths: string[],
  gtfs: string | undefined,
  log: Logger,
  pace?: Pace,
): Promise<Script> {
  const recordings = openRecordings(paths, log, pace);
  const timetable = gtfs === undefined ? null : await openTimetable(gtfs, log);
  // Its own id keeps it apart from live networks in a shared database.
  const network = networkFor('replay', recordings, null);
  return {
    network,
    recordings,
    pipeline: {},
    async prepare({ timetables }) {
      if (timetable) await timetables.adopt(network.id, timetable);
    },
  };
}

export async function scriptOfArchive(
  archive: Archive,
  range: TimeRange,
  id = basename(resolve(archive.folder)),
): Promise<Script> {
  const { recordings, settings, timetableIds } = await archivedRun(archive, range);
  const { feeds: _feeds, timeZone, ...pipeline } = settings;
  const network = networkFor(id, recordings, timeZone);
  return {
    network,
    recordings,
    pipeline,
    async prepare({ db, timetables }) {
      // A database that has the network's own record of its timetables must keep it.
      const hasReleases = (await timetables.publish(network.id)).length > 0;
      for (const timetableId of timetableIds) {
        const bytes = await archive.readTimetable(timetableId);
        if (hasReleases) await storeTimetable(db, timetableId, bytes);
        else await timetables.adopt(network.id, deserializeTimetable(bytes));
      }
    },
  };
}

/** The archive that the arguments name, if they name one: by its folder, or else by the data directory. */
export async function archiveNamedBy(
  paths: string[],
  { network, gtfs, ...place }: ArchivePlace & { network?: string; gtfs?: string },
): Promise<Archive | null> {
  const named = paths.map((path) => new Archive(path)).find(({ timetablesFolder }) => existsSync(timetablesFolder));
  if (!named && paths.length > 0) return null;
  if (paths.length > 1) throw usageError('An archive is played alone.', 'It holds all the feeds of its network.');
  if (gtfs !== undefined) throw usageError('An archive brings its own timetables.', 'Leave out --gtfs.');
  if (named) return named;

  const networks = await Archive.networksIn(place);
  const chosen = network ?? (networks.length === 1 ? networks[0] : undefined);
  if (chosen !== undefined && networks.includes(chosen)) return Archive.in(place, chosen);
  if (networks.length > 0) throw usageError(`The archive holds ${networks.join(', ')}.`, 'Name one with --network.');
  throw usageError(
    `There is no archive in ${place.fileStore ? 'the bucket' : place.dataDir}.`,
    'Give the path of a recording, or --data-dir.',
  );
}
