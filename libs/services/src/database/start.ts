import { InputError, messageOf } from '@linepulse/base';
import { type Child, ChildEnded, startChild } from '../child.ts';
import { isListening, liveClaims, waitForOldChild } from '../claims.ts';
import type { Context } from '../context.ts';
import type { Layout } from '../data-dir.ts';
import { DATABASE_SCRIPT } from '../scripts.ts';
import { type Service, supervise, unsupervised } from '../supervise.ts';
import { newestBackup } from './backup.ts';
import { databaseSocket, databaseUrl, EXIT_BROKEN } from './contract.ts';
import { noteCatchUp, refuseOtherMajor, restoreIfMissing, setAside } from './restore.ts';

interface DatabaseOptions {
  layout: Layout;
  sockets: string;
  durable: boolean;
}

/** Tries the database, then the backup, then an empty one. What is broken is moved aside, never deleted. */
async function startOrRestore(layout: Layout, start: () => Promise<Child>, context: Context): Promise<Child> {
  for (let fallbacksLeft = 2; ; fallbacksLeft--) {
    const restored = await restoreIfMissing(layout, context);
    await refuseOtherMajor(layout);
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof ChildEnded && error.exitCode === EXIT_BROKEN) || fallbacksLeft === 0) {
        throw new InputError('database-failed', messageOf(error), `Check the disk that holds ${layout.database}.`);
      }
      const backup = await newestBackup(layout);
      if (restored || !backup) await noteCatchUp(layout, 0);
      if (restored && backup) await setAside(backup.path);
      context.log.warn(`${error.message}\nIts files are broken, and are kept in ${await setAside(layout.database)}`);
    }
  }
}

export async function startDatabase({ layout, sockets, durable }: DatabaseOptions, context: Context): Promise<Service> {
  const start = () =>
    startChild({
      name: 'The database',
      command: process.execPath,
      args: [DATABASE_SCRIPT, layout.root, sockets, durable ? 'durable' : 'throwaway'],
      isReady: () => isListening(databaseSocket(sockets)),
      onMessage: (message) => context.log.warn(message),
    });
  await waitForOldChild('A database process', async () => (await liveClaims(sockets, 'database')).length > 0);
  // Only a first start restores: running workers would go on writing as if nothing were missing.
  const first = await startOrRestore(layout, start, context);
  context.log.debug(`The database runs as process ${first.pid}`);
  const url = databaseUrl(sockets);
  return durable ? supervise(url, first, start, { ...context, folder: layout.root }) : unsupervised(url, first);
}
