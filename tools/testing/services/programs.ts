import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function find(name: string): string {
  const path = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (!path) throw new Error(`${name} is not installed`);
  return path;
}

export const findRedis = async () => find('redis-server');
export const findPostgres = async () => find('postgres');
export const findChromium = async () => find('chromium');
