// This machine's copies. A file's name says when it was made and has the digest of its bytes, and its modification
// time is set to the former. So a file that anything has written to is known at a glance, without reading it.
import { webcrypto } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isoDate } from '@linepulse/model';
import type { HistorySource } from '../history.ts';
import { workshopOf } from './workshop.ts';

type Table = 'visits' | 'open' | 'derived';

/** Below the history folder, and in the store. */
export const networkFolder = (table: Table, network: string): string =>
  `${table}/network=${encodeURIComponent(network)}/`;

export const dayFolder = (table: Table, network: string, date: string): string =>
  `${networkFolder(table, network)}day=${isoDate(date)}/`;

export const madeAtOf = (path: string): number => Number.parseInt(basename(path), 10);

async function digestOf(bytes: Buffer): Promise<string> {
  return Buffer.from(await webcrypto.subtle.digest('SHA-256', new Uint8Array(bytes))).toString('hex', 0, 16);
}

export const nameFor = async (bytes: Buffer, madeAt: number, label = ''): Promise<string> =>
  `${Math.floor(madeAt)}-${label}${await digestOf(bytes)}.parquet`;

export const isWhole = async (path: string, bytes: Buffer): Promise<boolean> =>
  path.endsWith(`${await digestOf(bytes)}.parquet`);

export const isUntouched = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.mtimeMs === madeAtOf(path) * 1000;

export async function keepCopy(source: HistorySource, path: string, bytes: Buffer): Promise<void> {
  const scratch = await workshopOf(source).scratchPath();
  await writeFile(scratch, bytes, { flush: true });
  await utimes(scratch, madeAtOf(path), madeAtOf(path));
  await mkdir(dirname(path), { recursive: true });
  await rename(scratch, path);
}

/** Reads files through, deletes the damaged ones, and says whether any was damaged or gone. */
export async function dropDamaged(paths: readonly string[]): Promise<boolean> {
  let isAnyLost = false;
  for (const path of paths) {
    if (await isWhole(path, await readFile(path).catch(() => Buffer.alloc(0)))) continue;
    await rm(path, { force: true });
    isAnyLost = true;
  }
  return isAnyLost;
}

/** None if there is no such folder. */
export async function pathsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error) => (error.code === 'ENOENT' ? [] : Promise.reject(error)));
  return names.map((name) => join(folder, name));
}

export async function remove(paths: readonly string[]): Promise<void> {
  for (const path of paths) await rm(path, { recursive: true, force: true });
}
