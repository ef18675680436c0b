import { findRunningServices, startDatabaseOnly } from '@linepulse/services';
import type { Logger } from '@linepulse/telemetry';
import type { Lifetime } from '../lifetime.ts';

/** The database of the `up` that holds the data directory if one runs, else the directory's own. */
export async function historyDatabase(lifetime: Lifetime, dataDir: string, log: Logger): Promise<string> {
  const running = process.env.DATABASE_URL ? null : await findRunningServices(dataDir);
  return (running ?? (await lifetime.keep(startDatabaseOnly({ dataDir, log, env: process.env })))).databaseUrl;
}
