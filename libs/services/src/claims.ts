import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, rename, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@linepulse/base';
import { hasCode } from './files.ts';

const OLD_CHILD_WAIT_MS = 90_000;
const POLL_MS = 50;

/** Whether a live process listens there. The kernel answers, so a busy or frozen process counts. */
export async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !hasCode(error, 'ECONNREFUSED', 'ENOENT');
  } finally {
    socket.destroy();
  }
}

/** The children of a run that was killed take a moment to save their files and end. */
export async function waitForOldChild(name: string, isRunning: () => Promise<boolean>): Promise<void> {
  const deadlineMs = performance.now() + OLD_CHILD_WAIT_MS;
  while (await isRunning()) {
    if (performance.now() > deadlineMs) {
      const message = `${name} from an earlier run still uses the data directory`;
      throw new InputError('data-dir-in-use', message, 'End that process, and start again.');
    }
    await sleep(POLL_MS);
  }
}

/** `up` and `reader` hold the data directory; `database` holds the database's files. */
export type Role = 'up' | 'reader' | 'database';

export interface Claim {
  pid: number;
  path: string;
}

/** A claim is a socket that its process listens on, so it ends with the process and cannot go stale. */
export async function claim(sockets: string, role: Role, onConnection: (socket: Socket) => void) {
  const id = randomBytes(4).toString('hex');
  const path = join(sockets, `${role}-${process.pid}-${id}`);
  const server = createServer((socket) => onConnection(socket.on('error', () => {}).unref())).unref();
  // Others remove claims that do not answer, so this one takes its name only once it listens.
  await once(server.listen(join(sockets, id)), 'listening');
  await rename(join(sockets, id), path);
  return {
    path,
    async release() {
      await rm(path, { force: true });
      server.close();
    },
  };
}

export async function liveClaims(sockets: string, role: Role): Promise<Claim[]> {
  const claims: Claim[] = [];
  for (const name of await readdir(sockets)) {
    const [claimed, pid] = name.split('-');
    if (claimed !== role) continue;
    const path = join(sockets, name);
    if (await isListening(path)) claims.push({ pid: Number(pid), path });
    else await rm(path, { force: true });
  }
  return claims;
}
