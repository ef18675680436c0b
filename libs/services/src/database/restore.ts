import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@linepulse/base';
import type { Context } from '../context.ts';
import type { Layout } from '../data-dir.ts';
import { hasCode, ifMissing, renameDurably } from '../files.ts';
import { newestBackup, unpackBackup } from './backup.ts';
import { noteCatchUp } from './catch-up.ts';
import { POSTGRES_MAJOR } from './contract.ts';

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
