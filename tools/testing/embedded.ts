import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { onTestFinished } from 'vitest';

export const PATIENTLY = { timeout: 50_000, interval: 100 };

/** A folder that goes when the test ends. */
export async function scratchFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Options for the embedded services, with a log that the test can read. */
export function embeddedOptions(dataDir: string) {
  const lines: string[] = [];
  const note = (line: string) => void lines.push(line);
  const env: NodeJS.ProcessEnv = { ...process.env, REDIS_URL: '', DATABASE_URL: '' };
  return { dataDir, env, lines, log: { debug: note, info: note, warn: note } };
}

export function childPid(lines: string[], name: 'Redis' | 'The database'): number {
  const line = lines.findLast((line) => line.startsWith(`${name} runs as process`));
  if (!line) throw new Error(`${name} has not been started`);
  return Number(line.split(' ').at(-1));
}

/** One statement on a connection of its own. */
export async function query(url: string, sql: string) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}
