import { chmod, mkdir, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';

export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
  await chmod(path, 0o700);
}

/** Forces a file's content, or a folder's names, onto the disk. */
export async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

export async function renameDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  await flush(dirname(to));
}

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

/** For `catch`: a file that is not there gives `fallback`. */
export const ifMissing =
  <Value>(fallback: Value) =>
  (error: unknown): Value => {
    if (hasCode(error, 'ENOENT')) return fallback;
    throw error;
  };
