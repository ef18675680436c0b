import { existsSync } from 'node:fs';
import { at, InputError } from '@linepulse/base';
import {
  type Config,
  configFor,
  isId,
  loadConfig,
  type NetworkConfig,
  networkWith,
  redactorFor,
} from '@linepulse/config';
import { openTimetable, ProgressLine } from '@linepulse/fetcher';
import { History, prepareDays, readerOf } from '@linepulse/history';
import { DAY, localDate } from '@linepulse/model';
import { Database, loadReleasesOfHistory } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { upgradeDatabase9 } from '@linepulse/upgrades';
import { noteLatestFolder } from '../data-dirs.ts';
import { historyServices } from '../history/services.ts';
import { Lifetime } from '../lifetime.ts';
import { configFileOf, usageError } from '../options.ts';
import { print, printable } from '../output.ts';
import { notedStorage, openStorage } from '../storage.ts';
import { type Imported, importHistory } from './import-history.ts';
import { progressShower, summaryOfImport } from './screen.ts';

export interface ImportOptions {
  gtfs?: string[];
  network?: string;
  threads?: number;
  sameCity?: boolean;
  config?: string;
  dataDir: string;
}

function networkNamed({ networks }: Config, id: string | undefined): NetworkConfig {
  if (id === undefined && networks.length > 1) {
    throw usageError(`The config lists ${networks.map((each) => each.id).join(', ')}.`, 'Name one with --network.');
  }
  if (id === undefined && networks.length === 1) return at(networks, 0);
  if (id !== undefined && !isId(id))
    throw usageError(`${id} cannot be a network's id.`, 'Use letters, digits, - and _.');
  return networks.find((network) => network.id === id) ?? networkWith({ id: id ?? 'default', feeds: [] });
}

async function makeDayFiles(history: History, { feeds }: Imported, line: ProgressLine): Promise<void> {
  const dates = feeds
    .flatMap(({ from, to }) => [from - DAY, to])
    .map((time) => localDate(time, history.timeZone))
    .sort();
  await prepareDays(history, { fromDate: at(dates, 0), toDate: at(dates, dates.length - 1) }, (index, count) =>
    line.show(`Import: judging day ${index + 1} of ${count}`, index / count),
  );
}

export async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw new InputError('missing-recording', `${missing} does not exist.`, 'Check the path.');
  const file = configFileOf(options);
  const config = file === null ? configFor([], process.env) : loadConfig(file, process.env);
  const network = networkNamed(config, options.network);
  const log = createLogger({ redact: redactorFor(config) });
  const startedAtMs = performance.now();

  await Lifetime.run(async (lifetime) => {
    const { signal } = lifetime;
    const { databaseUrl, flush } = await historyServices(lifetime, options.dataDir, log);
    // What a running `up` has watched must be known, or it would be imported beside it.
    await flush(network.id);
    const db = new Database(databaseUrl, upgradeDatabase9);
    lifetime.onEnd(() => db.close());
    async function* timetables() {
      for (const source of options.gtfs ?? []) yield await openTimetable(source, log, signal);
      const hasNone = !options.gtfs && (await loadReleasesOfHistory(db, network.id)).length === 0;
      if (hasNone && network.gtfs) yield await openTimetable(network.gtfs, log, signal);
    }
    const line = new ProgressLine(log);
    const job = { ...options, inputs: paths, timetables: timetables(), network, config, db, databaseUrl, signal };
    lifetime.onEnd(() => line.close());
    const imported = await importHistory({ ...job, onProgress: progressShower(line) });
    noteLatestFolder(options.dataDir, '.');
    const fileStore = await openStorage(lifetime, config.storage ?? notedStorage(options.dataDir));
    const history = await History.open({ ...readerOf(db, Date.now, options.dataDir), fileStore }, network, signal);
    await makeDayFiles(history, imported, line);
    line.close();
    const seconds = Math.ceil((performance.now() - startedAtMs) / 1000);
    await print(printable(summaryOfImport(imported, { ...options, network: network.id, config, seconds })));
  });
}
