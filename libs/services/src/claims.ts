import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, rename, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { isListening } from './sockets.ts';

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
