import { createHash, randomUUID } from 'node:crypto';
import { mkdir, rename, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { type ColumnTypes, scratchOf, writeParquet } from '@linepulse/history';
import { type Database, LOCAL_FILES } from '@linepulse/store';
import { columnsOf, pagesOf, type View } from './views.ts';

export interface Copying {
  db: Database;
  dataDir: string;
  connection: DuckDBConnection;
  signal: AbortSignal;
  onProgress(view: string, fraction: number): void;
}

/** A copy's name ends with its size and its time, so one that anything has written to since is made again. */
async function markOf(path: string): Promise<string> {
  const { size, mtimeMs } = await stat(path);
  return `${size}-${Math.floor(mtimeMs)}.parquet`;
}

/** Brings this machine's Parquet copy of a view up to date. Only the days that have changed are read again. */
export async function copyOfView(
  copying: Copying,
  name: string,
  view: View,
): Promise<{ paths: string[]; types: ColumnTypes }> {
  const { db, dataDir, connection, signal, onProgress } = copying;
  const folder = `${resolve(dataDir, 'history', 'sql', name)}/`;
  const types = await columnsOf(db, name);
  const definition = await db.query('SELECT pg_get_viewdef($1::regclass)', [name]);
  const parts = await db.query<{ network: string; name: string; version: string }>(`${view.parts} ORDER BY 1, 2`);
  const held = new Map((await LOCAL_FILES.list(folder)).map((path) => [basename(path).split('_')[0], path]));
  const paths: string[] = [];
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const [index, part] of parts.entries()) {
    const digest = createHash('sha256')
      .update(JSON.stringify([definition, part]))
      .digest('hex')
      .slice(0, 32);
    const pathOf = async (file: string) => `${folder}${digest}_${await markOf(file)}`;
    let path = held.get(digest);
    if (!path || path !== (await pathOf(path))) {
      async function* pages() {
        for await (const page of pagesOf(db, name, view, part)) {
          signal.throwIfAborted();
          onProgress(name, index / parts.length);
          yield page;
        }
      }
      const made = join(scratchOf(dataDir), randomUUID());
      await writeParquet(connection, { path: made, scratch: scratchOf(dataDir), types }, pages());
      path = await pathOf(made);
      await rename(made, path);
    }
    paths.push(path);
  }
  const wanted = new Set(paths);
  for (const path of held.values()) if (!wanted.has(path)) await LOCAL_FILES.delete(path);
  return { paths, types };
}
