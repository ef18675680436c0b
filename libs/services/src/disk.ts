import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from './context.ts';

/** Enough to store what is under way, and for Redis to rewrite its file. A tiny disk keeps a tenth of itself. */
const RESERVE = { bytes: 256 * 2 ** 20, shareOfDisk: 0.1 };
/** Going on takes more room than stopping, so that a disk at the edge does not start and stop the feeds by turns. */
const TO_GO_ON = 1.25;
export const LOOK_AT_DISK_EVERY_MS = 1_000;

export interface Shortage {
  freeBytes: number;
  neededBytes: number;
}

/** Null if the disk that holds a folder has room for the embedded services to work. */
export async function diskShortage(folder: string, wasShort = false): Promise<Shortage | null> {
  const { bavail, blocks, bsize } = await statfs(folder);
  const reserveBytes = Math.min(RESERVE.bytes, blocks * bsize * RESERVE.shareOfDisk);
  const freeBytes = bavail * bsize;
  const neededBytes = Math.round(reserveBytes * TO_GO_ON);
  return freeBytes < (wasShort ? neededBytes : reserveBytes) ? { freeBytes, neededBytes } : null;
}

export const shortageInWords = (folder: string, { freeBytes, neededBytes }: Shortage): string =>
  `The disk that holds ${folder} has only ${Math.floor(freeBytes / 1e6)} MB free. ` +
  `Linepulse pauses, and goes on by itself when ${Math.ceil(neededBytes / 1e6)} MB are free. Free some space.`;

/** Says whether it had to wait. It throws if the signal aborts. */
export async function waitForRoom(folder: string, { log }: Pick<Context, 'log'>, signal: AbortSignal) {
  const shortage = await diskShortage(folder);
  if (!shortage) return false;
  log.warn(shortageInWords(folder, shortage));
  while (await diskShortage(folder, true)) await sleep(LOOK_AT_DISK_EVERY_MS, undefined, { signal });
  return true;
}
