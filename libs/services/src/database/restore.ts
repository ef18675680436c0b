import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import type { Context } from '../context.ts';
import { type Layout, layoutOf } from '../data-dir.ts';
import { flush, hasCode, ifMissing, renameDurably } from '../files.ts';
import { newestBackup, unpackBackup } from './backup.ts';
import { POSTGRES_MAJOR } from './contract.ts';

export interface CatchUp {
  /** The database may lack what was received from this time on. 0 when it had to start empty. */
  fromMs: number;
  /** Call it when the history has been rebuilt. Until then every start finds the note again. */
  clear(): Promise<void>;
}

/** The note that a restore leaves for whoever rebuilds history from the archive. */
export async function pendingCatchUp(dataDir: string): Promise<CatchUp | null> {
  const { catchUp } = layoutOf(dataDir);
  const note = await readFile(catchUp, 'utf8').catch(ifMissing(null));
  if (note === null) return null;
  return { fromMs: Date.parse(note.trim()) || 0, clear: () => rm(catchUp, { force: true }) };
}

export async function noteCatchUp({ root, catchUp }: Layout, fromMs: number): Promise<void> {
  const earliestMs = Math.min(fromMs, (await pendingCatchUp(root))?.fromMs ?? fromMs);
  const partial = `${catchUp}.partial`;
  await writeFile(partial, `${new Date(earliestMs).toISOString()}\n`);
  await flush(partial);
  await renameDurably(partial, catchUp);
}

// Rows reach the database some time after their input: an open window's, for one.
const UNWRITTEN_AT_BACKUP_MS = 3_600_000;

export async function setAside(path: string): Promise<string> {
  const aside = `${path}.broken-${Date.now()}`;
  await renameDurably(path, aside);
  return aside;
}

/** Puts the backup in the place of a database that is not there. */
export async function restoreIfMissing(layout: Layout, { log }: Context): Promise<boolean> {
  const backup = await newestBackup(layout);
  if (existsSync(layout.database) || !backup) return false;
  const partial = `${layout.database}.partial`;
  await rm(partial, { recursive: true, force: true });
  await noteCatchUp(layout, backup.takenMs - UNWRITTEN_AT_BACKUP_MS);
  try {
    await unpackBackup(backup, partial);
  } catch (error) {
    if (!hasCode(error, 'Z_DATA_ERROR', 'Z_BUF_ERROR')) throw error;
    await noteCatchUp(layout, 0);
    log.warn(`The backup is damaged, and is kept in ${await setAside(backup.path)}`);
    return false;
  }
  await writeFile(layout.databaseOpen, '');
  await renameDurably(partial, layout.database);
  log.warn(`Restored the database from its backup of ${new Date(backup.takenMs).toISOString()}`);
  return true;
}

export async function refuseOtherMajor({ database }: Layout): Promise<void> {
  const major = Number(await readFile(join(database, 'PG_VERSION'), 'utf8').catch(ifMissing('')));
  if (!major || major === POSTGRES_MAJOR) return;
  throw new InputError(
    'database-version',
    `The database in ${database} is for PostgreSQL ${major}, and this Linepulse embeds ${POSTGRES_MAJOR}`,
    'Use the version of Linepulse that wrote it, or another --data-dir.',
  );
}
