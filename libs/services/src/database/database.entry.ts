import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { messageOf } from '@linepulse/base';
import { claim } from '../claims.ts';
import { layoutOf } from '../data-dir.ts';
import { databaseSocket, databaseUrl, EXIT_BROKEN } from './contract.ts';
import { maintain } from './maintenance.ts';
import { BrokenFiles, openDurable, openEmpty } from './open.ts';

const MAX_CONNECTIONS = 500;
const MAINTAIN_EVERY_MS = 60_000;
const PAUSE_AFTER_FAILURE_MS = 900_000;

const [dataDir = '', sockets = '', mode] = process.argv.slice(2);
const layout = layoutOf(dataDir);
const durable = mode === 'durable';

// With the parent gone nobody reads our output, and that must not stop a clean shutdown.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
process.umask(0o077);
// By default, Node 20 spends a second of each start on optimising parts of PostgreSQL that only the start runs.
setFlagsFromString('--wasm-tiering-budget=20000000');

function exit(code: number, reason: string): never {
  console.error(reason);
  process.exit(code);
}

/** PGlite would carry on past these. Ending has the parent start it again, which checks the files. */
function endOnDamage(line: string): void {
  if (/^\S+ \S+ \S+ \[\d+\] (PANIC: |ERROR: +invalid page in block)/.test(line)) exit(1, line);
}

async function serve(session: PGlite): Promise<void> {
  const path = databaseSocket(sockets);
  const server = new PGLiteSocketServer({ db: session, path, maxConnections: MAX_CONNECTIONS });
  // The handler stays, since a second signal would otherwise cut the shutdown short.
  new Promise((resolve) => process.on('SIGTERM', resolve)).then(async () => {
    await server.stop();
    await session.close();
    await rm(durable ? layout.databaseOpen : layout.database, { recursive: true, force: true });
    process.exit(0);
  });
  await rm(path, { force: true });
  await server.start();
}

try {
  await claim(sockets, 'database', (socket) => socket.end());
  await serve(await (durable ? openDurable(layout, endOnDamage) : openEmpty(layout.database)));
} catch (error) {
  exit(error instanceof BrokenFiles ? EXIT_BROKEN : 1, messageOf(error));
}

for (;;) {
  await sleep(MAINTAIN_EVERY_MS);
  await maintain(databaseUrl(sockets), durable ? layout : null, Date.now()).catch((error) => {
    console.log(`The database's maintenance or backup failed, and will be tried again: ${messageOf(error)}`);
    return sleep(PAUSE_AFTER_FAILURE_MS);
  });
}
