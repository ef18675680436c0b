import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chown, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startChild } from '@linepulse/services';
import type { Certificate } from '../certificates.ts';
import { query } from '../embedded.ts';
import { dockerAnswers, startContainer } from './docker.ts';
import { freePort } from './ports.ts';
import { findPgBouncer, findPostgis, findPostgres } from './programs.ts';

const run = promisify(execFile);
const cache = fileURLToPath(new URL('../../../node_modules/.cache/linepulse', import.meta.url));
const SETTINGS = ['fsync=off', 'synchronous_commit=off', 'full_page_writes=off', 'max_connections=400', 'jit=off'];
const asArguments = (settings: string[]) => settings.flatMap((setting) => ['-c', setting]);

// PostgreSQL refuses to run as root, so root runs it as `nobody`.
const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

interface Server {
  port: number;
  password: string;
  stop(): Promise<void>;
}

export interface TestPostgres {
  url: string;
  port: number;
  /** Makes an empty database, and returns its URL. */
  createDatabase(): Promise<string>;
  stop(): Promise<void>;
}

const urlOf = (port: number, password: string, database = 'postgres') =>
  `postgres://postgres:${password}@127.0.0.1:${port}/${database}`;

const answers = (url: string): Promise<boolean> => query(url, 'SELECT 1').then(Boolean, () => false);

async function serverFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'linepulse-test-postgres-'));
  if (user) await chown(folder, user.uid, user.gid);
  return folder;
}

/** A folder with `data` and `password`. `initdb` is slow, so it runs once per installation. */
async function initialisedTemplate(postgres: string): Promise<string> {
  const { stdout: version } = await run(postgres, ['--version']);
  const template = join(cache, `initdb-${createHash('sha256').update(postgres).update(version).digest('hex')}`);
  if (existsSync(template)) return template;

  const folder = await serverFolder();
  await writeFile(join(folder, 'password'), randomUUID());
  const options = ['--username=postgres', '--pwfile=password', '--auth=password', '--encoding=UTF8', '--no-locale'];
  await run(join(dirname(postgres), 'initdb'), [...options, '--no-sync', 'data'], { cwd: folder, ...user });
  await mkdir(cache, { recursive: true });
  const copy = await mkdtemp(`${template}-`);
  await run('cp', ['-R', `${folder}/.`, copy]);
  // The rename fails only when another test process made the template first.
  await rename(copy, template).catch(() => rm(copy, { recursive: true }));
  await rm(folder, { recursive: true });
  return template;
}

async function startLocal(command: string, tls?: Certificate): Promise<Server> {
  const template = await initialisedTemplate(command);
  const password = await readFile(join(template, 'password'), 'utf8');
  const folder = await serverFolder();
  await run('cp', ['-R', `${template}/data/.`, folder]);
  if (tls) {
    await writeFile(join(folder, 'server.crt'), tls.cert);
    await writeFile(join(folder, 'server.key'), tls.key, { mode: 0o600 });
  }
  if (user) await run('chown', ['-R', `${user.uid}:${user.gid}`, folder]);
  const port = await freePort();
  const address = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories='];
  const child = await startChild({
    name: 'PostgreSQL',
    command,
    args: ['-D', folder, ...asArguments([...SETTINGS, ...address, `ssl=${tls ? 'on' : 'off'}`])],
    isReady: () => answers(urlOf(port, password)),
    stopSignal: 'INT',
    user,
  });
  return {
    port,
    password,
    async stop() {
      await child.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

async function startInDocker(): Promise<Server> {
  const password = randomUUID();
  const container = await startContainer({
    image: 'postgis/postgis:17-3.5',
    port: 5432,
    command: ['postgres', ...asArguments(SETTINGS)],
    environment: { POSTGRES_PASSWORD: password },
    // The image starts the server once to initialise it, and then for good.
    readyLog: { message: 'ready to accept connections', times: 2 },
  });
  return { ...container, password };
}

/** With `postgis`, a server on which `CREATE EXTENSION postgis` is sure to work. With `tls`, one that offers it. */
export async function startPostgres({
  postgis,
  tls,
}: {
  postgis?: boolean;
  tls?: Certificate;
} = {}): Promise<TestPostgres> {
  const find = postgis ? findPostgis : findPostgres;
  const { port, password, stop } =
    !tls && (await dockerAnswers()) ? await startInDocker() : await startLocal(await find(), tls);
  const url = urlOf(port, password);
  let databases = 0;
  return {
    url,
    port,
    stop,
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(url, `CREATE DATABASE ${name}`);
      return urlOf(port, password, name);
    },
  };
}

/** PgBouncer in transaction mode. It wipes a session after each transaction, so nothing can lean on one by luck. */
export async function startPgBouncer(databaseUrl: string): Promise<{ url: string; stop(): Promise<void> }> {
  const command = await findPgBouncer();
  const [url, folder, port] = [new URL(databaseUrl), await serverFolder(), await freePort()];
  const [users, settings] = [join(folder, 'users.txt'), join(folder, 'pgbouncer.ini')];
  await writeFile(users, `"${url.username}" "${url.password}"\n`);
  const lines = [
    ...['[databases]', `* = host=127.0.0.1 port=${url.port}`, '[pgbouncer]'],
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir =', `auth_file = ${users}`],
    ...['pool_mode = transaction', 'default_pool_size = 2', 'server_reset_query_always = 1'],
  ];
  await writeFile(settings, `${lines.join('\n')}\n`);
  url.port = String(port);
  const isReady = () => answers(url.href);
  const child = await startChild({ name: 'PgBouncer', command, args: [settings], isReady, user });
  return {
    url: url.href,
    async stop() {
      await child.kill();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
