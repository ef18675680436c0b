import { resolve } from 'node:path';
import { type Config, configFor, loadConfig } from '@linepulse/config';
import { startThrowawayServices } from '@linepulse/services';
import { Database } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { upgradeDatabase9 } from '@linepulse/upgrades';
import { latestDataDir } from '../data-dirs.ts';
import { historyServices } from '../history/services.ts';
import { Lifetime } from '../lifetime.ts';
import { usageError } from '../options.ts';
import { ALL_TIME } from '../recordings/archived.ts';
import { refuseOtherDatabase } from '../sources/places.ts';
import { notedStorage, openStorage } from '../storage.ts';
import { perform } from './perform.ts';
import { PRINTERS, type Printable } from './printers.ts';
import { archiveNamedBy, scriptOfArchive, scriptOfFiles } from './script.ts';

interface ReplayOptions {
  config?: string;
  gtfs?: string;
  shards?: number;
  heartbeat?: number;
  print?: Printable;
  dataDir: string;
  network?: string;
  from?: number;
  to?: number;
  write?: boolean;
}

/** The database of a replay is thrown away, so it gets only what will be printed. */
function retentionToPrint(print: Printable | null): Config['retention'] {
  const { retention } = configFor([], {});
  return { ...retention, positionsSeconds: 0, trailsSeconds: 0, ...(print !== 'visits' && { visitsSeconds: 0 }) };
}

export async function runReplay(paths: string[], options: ReplayOptions): Promise<void> {
  const log = createLogger();
  const dataDir = latestDataDir(options.dataDir);
  const range = { from: options.from ?? ALL_TIME.from, to: options.to ?? ALL_TIME.to };
  if (range.from >= range.to) throw usageError('--from must be before --to.');
  const config = options.config === undefined ? undefined : loadConfig(options.config, process.env);
  const storage = config ? config.storage : notedStorage(dataDir);

  await Lifetime.run(async (lifetime) => {
    const fileStore = await openStorage(lifetime, storage);
    const archive = await archiveNamedBy(paths, { ...options, dataDir, fileStore });
    if (!archive && (options.write || options.network !== undefined)) {
      throw usageError('--write and --network go with an archive, not a recording.');
    }
    const script = await (archive ? scriptOfArchive(archive, range) : scriptOfFiles(paths, options.gtfs, log));
    const { shards, heartbeat } = options;
    const pipeline = { ...(shards && { shards }), ...(heartbeat !== undefined && { heartbeatSeconds: heartbeat }) };
    const print = options.print ?? (options.write ? null : 'windows');

    // Only --write lets a replay near the real database.
    const historyUrl = options.write ? (await historyServices(lifetime, dataDir, log)).databaseUrl : undefined;
    if (archive && historyUrl) {
      const db = new Database(historyUrl, upgradeDatabase9);
      const folder = archive.files === fileStore ? dataDir : resolve(archive.folder, '../..');
      await db.transaction((query) => refuseOtherDatabase(query, folder, script.network.id)).finally(() => db.close());
    }
    const services = await lifetime.keep(startThrowawayServices({ log, env: { ...process.env, DATABASE_URL: '' } }));
    await perform(lifetime, {
      script,
      services,
      historyUrl,
      pipeline,
      retention: options.write ? config?.retention : retentionToPrint(print),
      createPrinter: print ? (runtime, network) => PRINTERS[print](runtime, network, range) : undefined,
    });
    if (options.write) log.info(`The history of ${script.network.id} has been rebuilt from the archive`);
  });
}
