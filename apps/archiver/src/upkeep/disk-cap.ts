import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY } from '@linepulse/model';
import { type Runtime, type StoredHistory, writeStorageFact } from '@linepulse/pipeline';
import { tableBytes } from '@linepulse/store';
import { archiveRoot, namesIn } from '../files/archive.ts';
import { shrinkArchives } from './prune-archive.ts';

// Room is made before it is needed, as the directory goes on growing between two looks.
const TARGET_SHARE = 0.9;
const WARNING_SHARE = 0.7;

/** Detail that the cap may drop. `dropOldest` gives what it dropped, in words, or null if there was nothing. */
interface Detail {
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
  const ours = (await namesIn(dataDir)).filter((name) => /^(archive|redis|database|history|backups)\b/.test(name));
  const sizes = await Promise.all(ours.map((name) => bytesIn(join(dataDir, name))));
  return sizes.reduce((sum, bytes) => sum + bytes, 0);
}

async function archiveDetail(runtime: Runtime): Promise<Detail> {
  return {
    bytes: await bytesIn(archiveRoot(runtime.dataDir)),
    async dropOldest(excessBytes) {
      const freed = await shrinkArchives(runtime, excessBytes);
      return freed > 0 ? `the oldest ${megabytes(freed)} of the archive` : null;
    },
  };
}

/** A server's disk is not counted, so nothing is dropped from it. */
function detailInDatabase({ db, clock, embedded }: Runtime, history: StoredHistory[]): Promise<Detail[]> {
  const droppable = embedded?.database ? history.flatMap(({ underCap }) => underCap ?? []) : [];
  return Promise.all(
    droppable.map(async ({ table, oldest, dropOldest }) => ({
      bytes: await tableBytes(db, table),
      dropOldest: async () => ((await dropOldest(db, clock())) ? oldest : null),
    })),
  );
}

/** Drops the oldest of whichever kind of detail takes the most room, and says in words what went. */
async function dropDetail(runtime: Runtime, history: StoredHistory[], excessBytes: number): Promise<string | null> {
  const kinds = [await archiveDetail(runtime), ...(await detailInDatabase(runtime, history))];
  for (const kind of kinds.sort((a, b) => b.bytes - a.bytes)) {
    const dropped = await kind.dropOldest(excessBytes);
    if (dropped) return dropped;
  }
  return null;
}

const CONSEQUENCES = {
  near: 'From nine tenths on, the oldest raw bodies and positions are dropped early',
  dropping: 'The oldest raw bodies and positions are dropped early',
  passed: 'Visits and windows are kept for their retention, so it goes on growing',
};

/**
 * Makes the chore that keeps the data directory under its cap, and says whether it dropped anything. Observed history
 * cannot be fetched again, so visits and windows never go: when only they are left, the cap is passed and reported.
 */
export function createDiskCap(runtime: Runtime, history: StoredHistory[]): () => Promise<boolean> {
  const { broker, clock, dataDir, config, log } = runtime;
  let told: { state: string; atMs: number } | null = null;
  let droppedAtMs = Number.NEGATIVE_INFINITY;
  return async () => {
    const capBytes = config.retention.diskBytes;
    const usedBytes = await dataDirBytes(dataDir);
    const excessBytes = usedBytes - capBytes * TARGET_SHARE;
    const dropped = excessBytes > 0 ? await dropDetail(runtime, history, excessBytes) : null;
    if (dropped) {
      droppedAtMs = clock();
      log.warn(`The data directory is near its cap of ${megabytes(capBytes)} (retention.disk): dropped ${dropped}`);
      return true;
    }
    const state = usedBytes > capBytes ? 'passed' : clock() - droppedAtMs < DAY * 1000 ? 'dropping' : 'near';
    const isFar = usedBytes < capBytes * WARNING_SHARE;
    if (!isFar && (told?.state !== state || clock() - told.atMs >= DAY * 1000)) {
      told = { state, atMs: clock() };
      const taken = `The data directory takes ${megabytes(usedBytes)}, and its cap is ${megabytes(capBytes)}`;
      log.warn(`${taken}. ${CONSEQUENCES[state]}. Raise retention.disk, or keep less`);
    }
    await writeStorageFact(broker, 'cap', isFar ? null : { state, usedBytes, capBytes });
    return false;
  };
}

const megabytes = (bytes: number) => `${(bytes / 1e6).toLocaleString('en', { maximumFractionDigits: 1 })} MB`;
