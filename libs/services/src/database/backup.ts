import { createWriteStream } from 'node:fs';
import { mkdir, open, readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { DateTime } from 'luxon';
import type pg from 'pg';
import type { Layout } from '../data-dir.ts';
import { diskShortage } from '../disk.ts';
import { flush, ifMissing, makePrivateFolder, renameDurably } from '../files.ts';

const NAME_FORMAT = "yyyyMMdd'T'HHmmss'Z'";
const CHUNK_BYTES = 1 << 20;

interface Coding {
  rename(name: string): string;
  stream(): Transform;
}

const PACK: Coding = { rename: (name) => `${name}.gz`, stream: () => createGzip({ level: 1, chunkSize: CHUNK_BYTES }) };
const UNPACK: Coding = { rename: (name) => name.replace(/\.gz$/, ''), stream: () => createGunzip() };

/** Passes over files that vanish meanwhile, as those of a dropped table do. */
async function copyTree(from: string, to: string, coding: Coding): Promise<void> {
  await mkdir(to, { mode: 0o700 });
  const entries = await readdir(from, { withFileTypes: true }).catch(ifMissing([]));
  // The log goes last, so that it covers every change to the files copied before it.
  entries.sort((a, b) => Number(a.name === 'pg_wal') - Number(b.name === 'pg_wal'));
  for (const entry of entries) {
    const source = join(from, entry.name);
    if (entry.isDirectory()) await copyTree(source, join(to, entry.name), coding);
    else await copyFile(source, join(to, coding.rename(entry.name)), coding);
  }
  await flush(to);
}

async function copyFile(from: string, to: string, coding: Coding): Promise<void> {
  // A backup must not be what fills the disk.
  if (coding === PACK && (await diskShortage(dirname(to)))) throw new Error('The disk has no room for the backup');
  const source = await open(from).catch(ifMissing(null));
  if (!source) return;
  await pipeline(source.createReadStream({ highWaterMark: CHUNK_BYTES }), coding.stream(), createWriteStream(to));
  await flush(to);
}

export interface Backup {
  path: string;
  takenMs: number;
}

export async function newestBackup({ backups }: Layout): Promise<Backup | undefined> {
  const names = await readdir(backups).catch(ifMissing([]));
  return names
    .sort()
    .map((name) => ({
      path: join(backups, name),
      takenMs: DateTime.fromFormat(name, NAME_FORMAT, { zone: 'utc' }).toMillis(),
    }))
    .findLast(({ takenMs }) => !Number.isNaN(takenMs));
}

async function lastCheckpoint(client: pg.Client): Promise<string> {
  return (await client.query('SELECT checkpoint_lsn FROM pg_control_checkpoint()')).rows[0].checkpoint_lsn;
}

/**
 * Copies the files while the database goes on working. Opening the copy replays the log from the checkpoint taken
 * here, as after a crash, and that mends every page that changed under the copying.
 */
export async function backUp(client: pg.Client, layout: Layout, nowMs: number): Promise<void> {
  const name = DateTime.fromMillis(nowMs, { zone: 'utc' }).toFormat(NAME_FORMAT);
  const partial = join(layout.backups, 'partial');
  const remove = (path: string) => rm(path, { recursive: true, force: true });
  await makePrivateFolder(layout.backups);
  await remove(partial);
  const previous = await newestBackup(layout);
  try {
    await client.query('CHECKPOINT');
    const checkpoint = await lastCheckpoint(client);
    await copyTree(layout.database, partial, PACK);
    if ((await lastCheckpoint(client)) !== checkpoint) throw new Error('A checkpoint interrupted the backup');
    await renameDurably(partial, join(layout.backups, name));
  } finally {
    await remove(partial);
  }
  if (previous) await remove(previous.path);
}

export const unpackBackup = ({ path }: Backup, to: string): Promise<void> => copyTree(path, to, UNPACK);
