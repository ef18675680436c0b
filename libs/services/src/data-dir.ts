import { lutimes, mkdir, mkdtemp, readdir, rm, stat, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import { makePrivateFolder } from './files.ts';

// A socket's path holds about 100 bytes, the name included, and also has to pass through URL parsers.
const SHORT_AND_PLAIN = /^[\w./-]{1,70}$/;
const TOUCH_EVERY_MS = 3_600_000;

export const layoutOf = (dataDir: string) => ({
  root: resolve(dataDir),
  sockets: resolve(dataDir, 'sockets'),
  redis: resolve(dataDir, 'redis'),
  database: resolve(dataDir, 'database'),
  backups: resolve(dataDir, 'backups'),
  /** There while the database is open, so it tells of a stop that was not clean. */
  databaseOpen: resolve(dataDir, 'database.open'),
  catchUp: resolve(dataDir, 'catch-up'),
});

export type Layout = ReturnType<typeof layoutOf>;

export async function prepareDataDir({ root, sockets }: Layout): Promise<void> {
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
    // A folder that already holds other things may be shared on purpose; ours inside it are private all the same.
    if ((await readdir(root)).length === 0 && (await isOurs(root))) await makePrivateFolder(root);
    await makePrivateFolder(sockets);
    if (!(await isOurs(sockets))) throw new Error('it belongs to another user');
  } catch (error) {
    throw unusableDataDir(root, error);
  }
}

const isOurs = async (path: string) => (await stat(path)).uid === process.getuid?.();

export const unusableDataDir = (root: string, error: unknown) =>
  new InputError(
    'data-dir-unusable',
    `Cannot use ${root} as the data directory: ${messageOf(error)}`,
    'Pass --data-dir a folder of your own on a local disk (under WSL, not one in /mnt).',
  );

/** A path to the sockets folder that is fit to bind and connect by: its own, or a private link in /tmp. */
export async function reachSockets({ sockets }: Layout): Promise<{ path: string; close(): Promise<void> }> {
  if (SHORT_AND_PLAIN.test(sockets)) return { path: sockets, async close() {} };
  const folder = await mkdtemp('/tmp/linepulse-');
  const path = join(folder, 'sockets');
  await symlink(sockets, path);
  // Systems clear /tmp of what has lain untouched for some days.
  const touching = setInterval(() => lutimes(path, new Date(), new Date()).catch(() => {}), TOUCH_EVERY_MS).unref();
  return {
    path,
    async close() {
      clearInterval(touching);
      await rm(folder, { recursive: true, force: true });
    },
  };
}
