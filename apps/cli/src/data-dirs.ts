import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LATEST_FILE = 'latest';
const API_FILE = 'api-url';
const PREFIX_FILE = 'redis-prefix';

/**
 * Sources that must not share a history, such as the simulated city and a real one, each get a folder inside the
 * data directory. This notes which `up` used last, so that commands that read history need not be told.
 */
export function noteLatestFolder(dataDir: string, folder: string): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(join(dataDir, LATEST_FILE), `${folder}\n`);
}

/** Where the last `up` on this data directory kept its data. */
export function latestDataDir(dataDir: string): string {
  const file = join(dataDir, LATEST_FILE);
  return existsSync(file) ? join(dataDir, readFileSync(file, 'utf8').trim()) : dataDir;
}

/** A demo and a replay have Redis keys of their own, which a command that joins their `up` must know. */
export const noteRedisPrefix = (folder: string, prefix: string): void =>
  writeFileSync(join(folder, PREFIX_FILE), prefix);

/** Where `doctor` asks a running `up` how it is. */
export const noteApiUrl = (folder: string, url: string): void => writeFileSync(join(folder, API_FILE), url);

const noted = (file: string): string | null => (existsSync(file) ? readFileSync(file, 'utf8') : null);

export const notedRedisPrefix = (folder: string) => noted(join(folder, PREFIX_FILE));
export const notedApiUrl = (folder: string) => noted(join(folder, API_FILE));
