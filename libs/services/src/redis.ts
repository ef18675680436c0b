import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import { startChild } from './child.ts';
import { isListening, waitForOldChild } from './claims.ts';
import type { Context } from './context.ts';
import { makePrivateFolder } from './files.ts';
import { type Service, supervise, unsupervised } from './supervise.ts';

const DAMAGED_LOG = /Bad file format reading the append only file/;

interface RedisOptions {
  command: string;
  folder: string;
  sockets: string;
  durable: boolean;
}

async function answersPing(path: string): Promise<boolean> {
  const socket = connect(path);
  socket.write('PING\r\n');
  const reply = await new Promise((resolve) => socket.on('data', resolve).on('error', resolve).on('close', resolve));
  socket.destroy();
  return String(reply).startsWith('+PONG');
}

/** A power cut can leave rubbish at the end of the log. The server's own binary holds the tool that cuts it off. */
function repairLog({ command, folder }: RedisOptions): void {
  const manifest = join(folder, 'appendonlydir', 'appendonly.aof.manifest');
  const log = existsSync(manifest) ? manifest : join(folder, 'appendonly.aof');
  spawnSync(command, ['--fix', log], { argv0: 'redis-check-aof', input: 'y\n' });
}

export async function startRedis(options: RedisOptions, context: Context): Promise<Service> {
  const { command, folder, sockets, durable } = options;
  const path = join(sockets, 'redis');
  const settings = {
    port: '0',
    unixsocket: path,
    unixsocketperm: '700',
    dir: folder,
    save: '',
    appendonly: durable ? 'yes' : 'no',
    // Most of what it holds is compressed already, and trying again would be most of the cost of rewriting its log.
    rdbcompression: 'no',
    // Most of its log is values that were soon deleted, and each rewrite copies all that it holds.
    'auto-aof-rewrite-percentage': '300',
    'maxmemory-policy': 'noeviction',
    loglevel: 'warning',
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  const launch = () => startChild({ name: 'Redis', command, args, isReady: () => answersPing(path) });
  const start = () =>
    launch().catch((error) => {
      if (!DAMAGED_LOG.test(messageOf(error))) throw error;
      context.log.warn("Redis's log is damaged. Keeping what it holds up to the damage.");
      repairLog(options);
      return launch();
    });

  await makePrivateFolder(folder);
  await waitForOldChild('A Redis server', () => isListening(path));
  const first = await start().catch((error) => {
    const advice = `If its files are beyond repair, move ${folder} away: stored history does not depend on them.`;
    throw new InputError('redis-failed', messageOf(error), advice);
  });
  context.log.debug(`Redis runs as process ${first.pid}`);
  return durable ? supervise(path, first, start, { ...context, folder }) : unsupervised(path, first);
}
