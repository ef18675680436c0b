import { writeFile } from 'node:fs/promises';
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
  await writeFile(path, new Uint8Array(await archive.arrayBuffer()));
}
