import { findRunningServices, startDatabaseOnly, startThrowawayServices } from '@linepulse/services';
import { createLogger, type Logger } from '@linepulse/telemetry';
import type { ReplayOptions } from '../commands/replay.ts';
import { latestDataDir } from '../data-dirs.ts';
import { Lifetime } from '../lifetime.ts';
import { usageError } from '../options.ts';
import type { TimeRange } from '../recordings/archived.ts';
import { perform } from './perform.ts';
import { PRINTERS } from './printers.ts';
import { archiveNamedBy, type Script, scriptOfArchive, scriptOfFiles } from './script.ts';

export const ALL_TIME: TimeRange = { from: 0, to: 10 ** 11 };

export async function runReplay(paths: string[], options: ReplayOptions): Promise<void> {
  const log = createLogger();
  const dataDir = latestDataDir(options.dataDir);
  const range = { from: options.from ?? ALL_TIME.from, to: options.to ?? ALL_TIME.to };
  if (range.from >= range.to) throw usageError('--from must be before --to.');
  const script = await scriptOf(paths, options, { dataDir, range, log });
  const { shards, heartbeat } = options;
  const pipeline = { ...(shards && { shards }), ...(heartbeat !== undefined && { heartbeatSeconds: heartbeat }) };
  const print = options.print ?? (options.write ? null : 'windows');

  await Lifetime.run(async (lifetime) => {
    // Only --write lets a replay near the real database.
    const DATABASE_URL = options.write ? await historyDatabase(lifetime, dataDir, log) : '';
    const services = await lifetime.keep(startThrowawayServices({ log, env: { ...process.env, DATABASE_URL } }));
    await perform(lifetime, {
      script,
      services,
      pipeline,
      createPrinter: print ? (runtime, network) => PRINTERS[print](runtime, network, range) : undefined,
    });
    if (options.write) log.info(`The history of ${script.network.id} has been rebuilt from the archive`);
  });
}

async function scriptOf(
  paths: string[],
  { gtfs, network, write }: ReplayOptions,
  { dataDir, range, log }: { dataDir: string; range: TimeRange; log: Logger },
): Promise<Script> {
  const archive = await archiveNamedBy(paths, dataDir, network);
  if (archive && gtfs !== undefined) throw usageError('An archive brings its own timetables.', 'Leave out --gtfs.');
  if (archive) return scriptOfArchive(archive, range);
  if (write || network !== undefined) throw usageError('--write and --network go with an archive, not a recording.');
  return scriptOfFiles(paths, gtfs, log);
}

/** The database of the `up` that holds the data directory if one runs, else the directory's own. */
export async function historyDatabase(lifetime: Lifetime, dataDir: string, log: Logger): Promise<string> {
  const running = process.env.DATABASE_URL ? null : await findRunningServices(dataDir);
  return (running ?? (await lifetime.keep(startDatabaseOnly({ dataDir, log, env: process.env })))).databaseUrl;
}
