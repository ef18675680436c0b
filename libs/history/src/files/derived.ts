// Files that stay on this machine, and save work that would otherwise be done for each question.
import { readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { MINUTE } from '@linepulse/model';
import { withConnection } from '../duckdb.ts';
import type { History } from '../history.ts';
import { digestOf } from './basis.ts';
import { dayFolder, isUntouched, keepCopy, madeAtOf, nameFor, pathsIn, remove } from './copies.ts';
import { workshopOf } from './workshop.ts';

export interface Derivation {
  date: string;
  kind: string;
  /** All that it is made from. The files of its kind that have another version go. */
  version: unknown[];
  /** Tells apart the files of one kind and version. */
  variant: unknown[];
}

/** The path of such a file, which is written unless it is there and sound. */
export async function derivedFile(
  history: History,
  { date, kind, version, variant }: Derivation,
  write: (connection: DuckDBConnection, path: string) => Promise<unknown>,
): Promise<string> {
  const { source, network, now } = history;
  const workshop = workshopOf(source);
  const folder = join(workshop.folder, dayFolder('derived', network, date));
  const ofVersion = `${kind}.${digestOf(version)}.`;
  const label = `${ofVersion}${digestOf(variant)}.`;
  const isNamed = (path: string, start: string) => basename(path).includes(`-${start}`);
  const others = await pathsIn(folder);
  const found = others.find((path) => isNamed(path, label) && isUntouched(path));
  if (found) return found;

  return workshop.once(folder + label, async () => {
    const scratch = await workshop.scratchPath();
    const bytes = await withConnection(await workshop.duckDb(), (connection) => write(connection, scratch))
      .then(() => readFile(scratch))
      .finally(() => rm(scratch, { force: true }));
    // A young one may still be being read.
    const isOld = (path: string) => !isNamed(path, ofVersion) && Math.abs(now - madeAtOf(path)) > MINUTE;
    await remove(others.filter((path) => isNamed(path, `${kind}.`) && isOld(path)));
    const path = join(folder, await nameFor(bytes, now, label));
    await keepCopy(source, path, bytes);
    return path;
  });
}
