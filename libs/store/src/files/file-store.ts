import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Files that appear whole, in a folder or a bucket. The path of a folder ends in a slash. */
export interface FileStore {
  put(path: string, bytes: Uint8Array | Uint8Array[]): Promise<void>;
  /** Null if there is none. */
  get(path: string): Promise<Buffer | null>;
  /** The paths of the files and folders directly in a folder, sorted. */
  list(folder: string): Promise<string[]>;
  /** A file, or a folder with all that is in it. */
  delete(path: string): Promise<void>;
  /** A bucket has only the folders that hold a file, so there it does nothing. */
  makeFolder(folder: string): Promise<void>;
  /** Marks a file as in use at a time, to within an hour, and says whether it exists. */
  touch(path: string, nowMs: number): Promise<boolean>;
  /** When a file was written, or last touched. */
  touchedAtMs(path: string): Promise<number | null>;
}

const unlessMissing = (error: NodeJS.ErrnoException) =>
  error.code === 'ENOENT' || error.code === 'ENOTDIR' ? null : Promise.reject(error);

/** This machine's files, by their own paths. */
export const LOCAL_FILES: FileStore = {
  async put(path, bytes) {
    const partial = `${path}.${randomUUID()}.partial`;
    await this.makeFolder(dirname(path));
    try {
      await writeFile(partial, bytes, { flush: true });
      await rename(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  },
  get: (path) => readFile(path).catch(unlessMissing),
  async list(folder) {
    const entries = (await readdir(folder, { withFileTypes: true }).catch(unlessMissing)) ?? [];
    const paths = entries.map(async (entry) => {
      const target = entry.isSymbolicLink() ? await stat(folder + entry.name).catch(unlessMissing) : entry;
      return `${folder}${entry.name}${target?.isDirectory() ? '/' : ''}`;
    });
    return (await Promise.all(paths)).sort();
  },
  delete: (path) => rm(path, { recursive: true, force: true }),
  async makeFolder(folder) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
  },
  touch: async (path, nowMs) => (await utimes(path, nowMs / 1000, nowMs / 1000).catch(unlessMissing)) !== null,
  touchedAtMs: async (path) => (await stat(path).catch(unlessMissing))?.mtimeMs ?? null,
};
