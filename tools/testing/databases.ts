import { randomUUID } from 'node:crypto';
import { inject, onTestFinished } from 'vitest';
import { query } from './embedded.ts';
import { CannotRun } from './services/programs.ts';

/** A database on the run's PostgreSQL server that lasts as long as the test. Gives its URL. */
export async function testDatabase(state: 'migrated' | 'empty'): Promise<string> {
  const server = inject('postgres');
  if (!server) throw new CannotRun('PostgreSQL is not installed');
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await query(server.url, `CREATE DATABASE ${name} TEMPLATE ${state === 'empty' ? 'template0' : server.migrated}`);
  onTestFinished(async () => void (await query(server.url, `DROP DATABASE ${name} WITH (FORCE)`)));
  return new URL(name, server.url).href;
}
