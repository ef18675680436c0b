import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { extract } from 'tar-stream';
import { POSTGRES_MAJOR } from './contract.ts';

/** Beside the bundled scripts. Starting from it spares every first start the seconds and memory of `initdb`. */
export const EMPTY_DATABASE = `empty-database-${POSTGRES_MAJOR}.tar.gz`;

/** A step of the build. */
export async function writeEmptyDatabase(path: string): Promise<void> {
  const { PGlite } = await import('@electric-sql/pglite');
  const database = await PGlite.create({ initDbStartParams: ['--wal-segsize=4'] });
  // One session can only ever use one database, and the templates are two thirds of the files.
  await database.exec('UPDATE pg_database SET datistemplate = false');
  await database.exec('DROP DATABASE template0');
  await database.exec('DROP DATABASE template1');
  await database.exec('CHECKPOINT');
  const archive = await database.dumpDataDir('gzip');
  await database.close();
  writeFileSync(path, new Uint8Array(await archive.arrayBuffer()));
}

/** PGlite could load the archive itself, but would start PostgreSQL to do so, which takes ten times as long. */
export async function unpackEmptyDatabase(folder: string): Promise<void> {
  const entries = extract();
  entries.end(gunzipSync(readFileSync(new URL(EMPTY_DATABASE, import.meta.url))));
  mkdirSync(folder, { mode: 0o700 });
  for await (const entry of entries) {
    const [path, bytes] = [join(folder, entry.header.name), await buffer(entry)];
    if (entry.header.type === 'directory') mkdirSync(path, { recursive: true });
    else writeFileSync(path, bytes);
  }
}
