import { readFile, rm, writeFile } from 'node:fs/promises';
import { type Layout, layoutOf } from '../data-dir.ts';
import { flush, ifMissing, renameDurably } from '../files.ts';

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
