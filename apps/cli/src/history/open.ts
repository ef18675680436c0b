import { accessSync, constants, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import { History, type Period, readerOf } from '@linepulse/history';
import { startThrowawayServices } from '@linepulse/services';
import { storedNetworks } from '@linepulse/statistics/visits';
import { Database } from '@linepulse/store';
import { createLogger } from '@linepulse/telemetry';
import { upgradeDatabase9 } from '@linepulse/upgrades';
import { latestDataDir } from '../data-dirs.ts';
import { Lifetime } from '../lifetime.ts';
import { usageError } from '../options.ts';
import { ALL_TIME } from '../recordings/archived.ts';
import { perform } from '../replay/perform.ts';
import { archiveNamedBy, scriptOfArchive, scriptOfFiles } from '../replay/script.ts';
import { notedStorage, openStorage } from '../storage.ts';
import type { HistoryOptions } from './options.ts';
import { historyServices } from './services.ts';

type Reading = (history: History) => Promise<void>;

export const noHistory = (dataDir: string) =>
  new InputError(
    'no-history',
    `There is no history in ${process.env.DATABASE_URL ? 'the database at DATABASE_URL' : dataDir}.`,
    'Run `linepulse up` or `linepulse import` first, or give --data-dir or a recording.',
  );

/** For Parquet files that have no data directory to stay in. */
function scratchFolder(lifetime: Lifetime): string {
  const folder = mkdtempSync(join(tmpdir(), 'linepulse-history-'));
  lifetime.onEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The stored history, and the networks that have any. */
export async function openStored(lifetime: Lifetime, options: Pick<HistoryOptions, 'dataDir' | 'network'>) {
  const dataDir = latestDataDir(options.dataDir);
  if (!process.env.DATABASE_URL && !existsSync(dataDir)) throw noHistory(dataDir);
  const { databaseUrl, flush } = await historyServices(lifetime, dataDir, createLogger({ level: 'warn' }));
  await flush(options.network);
  const db = new Database(databaseUrl, upgradeDatabase9);
  lifetime.onEnd(() => db.close());

  const networks = await storedNetworks(db);
  if (networks.length === 0) throw noHistory(dataDir);
  const reader = readerOf(db, Date.now, isWritable(dataDir) ? dataDir : scratchFolder(lifetime));
  return { networks, source: { ...reader, fileStore: await openStorage(lifetime, notedStorage(dataDir)) } };
}

async function readStored(lifetime: Lifetime, options: HistoryOptions, read: Reading): Promise<void> {
  if (options.gtfs !== undefined)
    throw usageError('--gtfs goes with a recording.', 'Stored history has its own timetables.');
  const { networks, source } = await openStored(lifetime, options);
  const id = options.network ?? (networks.length === 1 ? networks[0] : undefined);
  if (id === undefined || !networks.includes(id))
    throw usageError(`The history holds ${networks.join(', ')}.`, 'Name one with --network.');
  await read(await History.open(source, { id }, lifetime.signal));
}

async function readRecorded(
  lifetime: Lifetime,
  paths: string[],
  options: HistoryOptions,
  read: Reading,
): Promise<void> {
  if (options.network !== undefined) throw usageError('--network goes with stored history, not a recording.');
  const log = createLogger();
  const archive = await archiveNamedBy(paths, options);
  const script = await (archive ? scriptOfArchive(archive, ALL_TIME) : scriptOfFiles(paths, options.gtfs, log));
  const services = await lifetime.keep(startThrowawayServices({ log, env: { ...process.env, DATABASE_URL: '' } }));
  await perform(lifetime, {
    script,
    services,
    // One process gains nothing from more, and each would take a step for every snapshot.
    pipeline: { shards: 1 },
    createPrinter: (runtime) => ({
      end: async () =>
        read(await History.open({ ...runtime, dataDir: scratchFolder(lifetime) }, script.network, lifetime.signal)),
    }),
  });
}

/** Reads the stored history, or else what recordings give when they are played. */
export async function withHistory(paths: string[], options: HistoryOptions, read: Reading): Promise<void> {
  try {
    await Lifetime.run((lifetime) =>
      paths.length > 0 ? readRecorded(lifetime, paths, options, read) : readStored(lifetime, options, read),
    );
  } catch (error) {
    throw error instanceof InputError && error.code === 'invalid-period'
      ? usageError(error.message, error.advice)
      : error;
  }
}

export const namesPeriod = ({ date, from, to }: HistoryOptions): boolean => (date ?? from ?? to) !== undefined;

/** People know a line by its name. An id comes first, and several lines may share a name. */
export async function linesCalled(
  history: History,
  period: Period,
  typed: string[] | undefined,
): Promise<Set<string> | undefined> {
  if (!typed) return undefined;
  const days = await history.days(period);
  const planned = await history.plannedLines(days);
  const known = typed.every((text) => planned.has(text)) ? planned : await history.lines(days);
  const called = (text: string): string[] => {
    if (known.has(text) || known.size === 0) return [text];
    const named = [...known].filter((names) => names.some((name) => name.toLowerCase() === text.trim().toLowerCase()));
    if (named.length > 0) return named.map(([id]) => id);
    if (text.includes(',')) return text.split(',').flatMap(called);
    throw usageError(`No line is called "${text}" on those days.`, '`linepulse report` lists the lines.');
  };
  return new Set(typed.flatMap(called));
}
