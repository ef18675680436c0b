import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StorageConfig } from '@linepulse/config';
import { type FileStore, openBucket } from '@linepulse/store';
import type { Lifetime } from './lifetime.ts';

const fileIn = (dataDir: string) => join(dataDir, 'storage.json');

/** So that commands which read no config find the bucket of the `up` that used this data directory. */
export function noteStorage(dataDir: string, storage: StorageConfig | null): void {
  if (storage) {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    writeFileSync(fileIn(dataDir), JSON.stringify(storage), { mode: 0o600 });
  } else if (existsSync(fileIn(dataDir))) rmSync(fileIn(dataDir));
}

export const notedStorage = (dataDir: string): StorageConfig | null =>
  existsSync(fileIn(dataDir)) ? JSON.parse(readFileSync(fileIn(dataDir), 'utf8')) : null;

export async function openStorage(lifetime: Lifetime, storage: StorageConfig | null): Promise<FileStore | undefined> {
  const bucket = storage ? await openBucket(storage) : undefined;
  lifetime.onEnd(() => bucket?.close());
  return bucket;
}
