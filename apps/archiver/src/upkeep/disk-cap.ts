import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY } from '@linepulse/model';
import type { Runtime, StoredHistory } from '@linepulse/pipeline';
import { tableBytes } from '@linepulse/store';
import { archiveRoot, namesIn } from '../files/archive.ts';
import { shrinkArchive } from './prune-archive.ts';

// Room is made before it is needed, as the directory goes on growing between two looks.
const TARGET_SHARE = 0.9;
/** The cap never takes rows as new as this. */
const SPARED_SECONDS = 2 * DAY;

/** Detail that the cap may drop. `dropOldest` gives what it dropped, in words, or null if there was nothing. */
export interface Detail {
  bytes: number;
  dropOldest(excessBytes: number): Promise<string | null>;
}

/** Files that vanish while they are counted count as nothing. */
async function bytesIn(path: string): Promise<number> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  let bytes = 0;
  for (const name of await readdir(path).catch(() => [])) bytes += await bytesIn(join(path, name));
  return bytes;
}

/** The directory may hold other things too, such as another source's data, which the cap could not drop. */
export async function dataDirBytes(dataDir: string): Promise<number> {
  const ours = (await namesIn(dataDir)).filter((name) => /^(archive|redis|database|backups)\b/.test(name));
  const sizes = await Promise.all(ours.map((name) => bytesIn(join(dataDir, name))));
  return sizes.reduce((sum, bytes) => sum + bytes, 0);
}

async function archiveDetail(dataDir: string): Promise<Detail> {
  return {
    bytes: await bytesIn(archiveRoot(dataDir)),
    async dropOldest(excessBytes) {
      const freed = await shrinkArchive(dataDir, excessBytes);
      return freed > 0 ? `the oldest ${megabytes(freed)} of the archive` : null;
    },
  };
}

/** Gives the detail in an embedded database that the cap may drop. */
export function detailInDatabase({ db, clock, embedded }: Runtime, history: StoredHistory[]): () => Promise<Detail[]> {
  // Only a partitioned table shrinks when rows go. From another, more go only when it has had to grow again.
  const bytesAtLastDrop = new Map<string, number>();
  async function detailOf({ underCap, deleteSome }: StoredHistory): Promise<Detail[]> {
    if (!underCap || !embedded?.database) return [];
    const { table, oldest, isPartitioned } = underCap;
    const bytes = await tableBytes(db, table);
    async function dropOldest() {
      if (!isPartitioned && bytes <= (bytesAtLastDrop.get(table) ?? 0)) return null;
      bytesAtLastDrop.set(table, bytes);
      return (await deleteSome(db, clock() - (isPartitioned ? 0 : SPARED_SECONDS * 1000))) ? oldest : null;
    }
    return [{ bytes, dropOldest }];
  }
  return async () => (await Promise.all(history.map(detailOf))).flat();
}

/**
 * If the data directory is near its cap, drops the oldest of whichever kind of detail takes the most room.
 *
 * @param inDatabase the detail that an embedded database holds
 * @returns whether it dropped anything
 */
export async function enforceDiskCap(runtime: Runtime, inDatabase: () => Promise<Detail[]>): Promise<boolean> {
  const { dataDir, config, log } = runtime;
  const capBytes = config.retention.diskBytes;
  const usedBytes = await dataDirBytes(dataDir);
  const excessBytes = usedBytes - capBytes * TARGET_SHARE;
  if (excessBytes <= 0) return false;

  const kinds = [await archiveDetail(dataDir), ...(await inDatabase())].sort((a, b) => b.bytes - a.bytes);
  for (const kind of kinds) {
    const dropped = await kind.dropOldest(excessBytes);
    if (!dropped) continue;
    log.warn(`The data directory is near its cap of ${megabytes(capBytes)} (retention.disk): dropped ${dropped}`);
    return true;
  }
  if (usedBytes <= capBytes) return false;
  throw new Error(
    `the data directory is over its cap of ${megabytes(capBytes)} with no detail left to drop. Raise retention.disk`,
  );
}

const megabytes = (bytes: number) => `${(bytes / 1e6).toLocaleString('en', { maximumFractionDigits: 1 })} MB`;
