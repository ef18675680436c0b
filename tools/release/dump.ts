import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Redis } from 'ioredis';
import { query } from '../testing/embedded.ts';
import { findPostgres } from '../testing/services/programs.ts';
import { toBytes } from './fixture.ts';

/** Locks and roll calls that are this close to their end would lapse during any upgrade. */
const LAPSING_MS = 60_000;

type Argument = string | Buffer;

async function commandsFor(redis: Redis, key: string): Promise<Argument[][]> {
  const read = async <Reply = Buffer[]>(name: string, ...args: string[]) =>
    (await redis.callBuffer(name, key, ...args)) as Reply;
  const type = await redis.type(key);
  switch (type) {
    case 'string':
      return [['SET', key, await read<Buffer>('GET')]];
    case 'hash':
      return [['HSET', key, ...Object.entries(await redis.hgetallBuffer(key)).flat()]];
    case 'list':
      return [['RPUSH', key, ...(await read('LRANGE', '0', '-1'))]];
    case 'set':
      return [['SADD', key, ...(await read('SMEMBERS'))]];
    case 'zset':
      return [['ZADD', key, ...(await read('ZRANGE', '0', '-1', 'WITHSCORES')).flat().reverse()]];
    case 'stream': {
      const entries = await read<[Buffer, Buffer[]][]>('XRANGE', '-', '+');
      const info = ((await redis.call('XINFO', 'STREAM', key)) as string[]).flat();
      const lastId = String(info[info.indexOf('last-generated-id') + 1]);
      // An emptied stream still knows its last id, and the next one must come after the cursors.
      if (entries.length === 0) return [['XADD', key, 'MAXLEN', '0', lastId, '', '']];
      return [...entries.map(([id, fields]) => ['XADD', key, id, ...fields]), ['XSETID', key, lastId]];
    }
    default:
      throw new Error(`${key} is a ${type}, which cannot be dumped`);
  }
}

export async function dumpRedis(url: string): Promise<string[][]> {
  const redis = new Redis(url);
  const commands: Argument[][] = [];
  for (const key of (await redis.keys('*')).sort()) {
    const leftMs = await redis.pttl(key);
    if (leftMs !== -1 && leftMs < LAPSING_MS) continue;
    commands.push(...(await commandsFor(redis, key)));
    if (leftMs > 0) commands.push(['PEXPIRE', key, String(leftMs)]);
  }
  redis.disconnect();
  return commands.map((command) => command.map((argument) => toBytes(Buffer.from(argument))));
}

export async function dumpDatabase(url: string): Promise<string> {
  // Not every server has PostGIS, and the aggregator adds its views again where it can.
  await query(url, 'DROP EXTENSION IF EXISTS postgis CASCADE');
  const pgDump = join(dirname(await findPostgres()), 'pg_dump');
  const sql = execFileSync(pgDump, ['--inserts', '--no-owner', '--no-privileges', url], { maxBuffer: 2 ** 28 });
  // Settings and psql's own commands differ from version to version.
  return sql.toString().replace(/^(SET |\\|--).*\n/gm, '');
}

export function dumpArchive(dataDir: string): Record<string, string> {
  const names = readdirSync(join(dataDir, 'archive'), { recursive: true, encoding: 'utf8' });
  const files = names.map((name) => join('archive', name)).filter((name) => statSync(join(dataDir, name)).isFile());
  return Object.fromEntries(files.sort().map((name) => [name, toBytes(readFileSync(join(dataDir, name)))]));
}
