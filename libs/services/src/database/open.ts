import { existsSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { amcheck } from '@electric-sql/pglite/contrib/amcheck';
import { messageOf } from '@linepulse/base';
import type { Layout } from '../data-dir.ts';
import { flush, makePrivateFolder, renameDurably } from '../files.ts';
import { unpackEmptyDatabase } from './empty.ts';
import { DURABLE } from './fsync.ts';
import { SharedSession } from './shared-session.ts';

const NOT_THE_FILES_FAULT =
  /no space left|quota|permission denied|not permitted|read-only|out of memory|too many open/i;

const CHECK_EVERY_PAGE = `
  CREATE EXTENSION amcheck;
  SELECT bt_index_check(oid) FROM pg_class
    WHERE relkind = 'i' AND relpersistence = 'p' AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree');
  SELECT msg FROM pg_class, verify_heapam(oid, on_error_stop => true)
    WHERE relkind IN ('r', 'm', 't') AND relpersistence = 'p'`;

export class BrokenFiles extends Error {}

/** Loads an empty database into a folder. One that is already there is refused. */
export async function openEmpty(dataDir: string): Promise<PGlite> {
  await unpackEmptyDatabase(dataDir);
  return opened(new SharedSession({ dataDir }));
}

async function opened(session: PGlite): Promise<PGlite> {
  await session.waitReady;
  return session;
}

/** Under another name until it is whole, so that an interrupted first start leaves no half of a database. */
async function create({ database }: Layout): Promise<void> {
  const partial = `${database}.partial`;
  await rm(partial, { recursive: true, force: true });
  await unpackEmptyDatabase(partial);
  for (const name of ['.', ...(await readdir(partial, { recursive: true }))]) await flush(join(partial, name));
  await renameDurably(partial, database);
}

async function checkEveryPage(session: PGlite): Promise<void> {
  const results = await session.exec(`BEGIN; ${CHECK_EVERY_PAGE}`);
  const [fault] = results.at(-1)?.rows ?? [];
  if (fault) throw new Error(fault.msg);
  await session.exec('ROLLBACK');
}

/** After a stop that was not clean, every page is read before any client is let in. */
export async function openDurable(layout: Layout, onServerLog: (line: string) => void): Promise<PGlite> {
  if (!existsSync(layout.database)) await create(layout);
  await makePrivateFolder(layout.database);
  const suspect = existsSync(layout.databaseOpen);
  await writeFile(layout.databaseOpen, '');
  await flush(layout.root);

  let open = false;
  let complaint = '';
  const onStderr = (line: string) => {
    complaint = /(ERROR|FATAL|PANIC): .*/.exec(line)?.[0] ?? complaint;
    if (open) onServerLog(line);
    return true;
  };
  try {
    // Without this file PGlite would start afresh over whatever is there.
    if (!existsSync(join(layout.database, 'PG_VERSION'))) throw new Error('PG_VERSION is missing');
    const extensions = { ...DURABLE.extensions, amcheck };
    const session = await opened(new SharedSession({ ...DURABLE, extensions, dataDir: layout.database, onStderr }));
    if (suspect) await checkEveryPage(session);
    open = true;
    return session;
  } catch (error) {
    const reason = complaint || messageOf(error);
    throw error instanceof RangeError || NOT_THE_FILES_FAULT.test(reason) ? new Error(reason) : new BrokenFiles(reason);
  }
}
