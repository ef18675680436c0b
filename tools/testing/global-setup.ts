import { Database } from '@linepulse/store';
import type { TestProject } from 'vitest/node';
import { buildServer } from '../build.ts';
import { startPostgres } from './services/postgres.ts';
import { CannotRun, installPrograms } from './services/programs.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** The server that all tests share, and the name of a database on it that is ready to be copied. */
    postgres: { url: string; migrated: string } | undefined;
  }
}

export default async function setup(project: TestProject) {
  await installPrograms();
  await buildServer();

  const postgres = await startPostgres().catch((error) => {
    if (!(error instanceof CannotRun)) throw error;
  });
  if (!postgres) return undefined;
  const templateUrl = await postgres.createDatabase();
  const template = new Database(templateUrl);
  await template.ready().finally(() => template.close());
  project.provide('postgres', { url: postgres.url, migrated: new URL(templateUrl).pathname.slice(1) });
  return postgres.stop;
}
