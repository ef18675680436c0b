import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { at, ExplainedError, InputError, messageOf } from '@linepulse/base';
import pg from 'pg';

const TLS_FILES = ['sslrootcert', 'sslcert', 'sslkey'];
const NO_TLS = 'The server does not support SSL connections';

const badSetting = (message: string, advice: string) => new InputError('database-url', message, advice);

/** The ways to connect that `psql` would try, in its order. `pg` by itself reads most modes as `verify-full`. */
function tlsChoices(parameters: URLSearchParams): (ConnectionOptions | false)[] {
  const setting = (name: string) => parameters.get(name) || process.env[`PG${name.toUpperCase()}`];
  const file = (name: string, usual: string) => {
    const [given, fallback] = [setting(name), join(homedir(), '.postgresql', usual)];
    if (!given) return existsSync(fallback) ? readFileSync(fallback) : undefined;
    if (existsSync(given)) return readFileSync(given);
    throw badSetting(`${given}, the database's ${name}, does not exist.`, 'Check the path in DATABASE_URL.');
  };
  const namesFiles = TLS_FILES.some((name) => parameters.has(name));
  const mode = setting('sslmode') || (namesFiles ? 'verify-full' : 'prefer');
  if (mode === 'disable') return [false];

  const isSystem = setting('sslrootcert') === 'system';
  const ca = isSystem ? undefined : file('sslrootcert', 'root.crt');
  const verified = { ca, cert: file('sslcert', 'postgresql.crt'), key: file('sslkey', 'postgresql.key') };
  if (mode === 'verify-full' || isSystem) return [verified];
  const anyName = { ...verified, rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined };
  if (mode === 'allow') return [false, anyName];
  if (mode === 'prefer') return [anyName, false];
  if (mode === 'require' || (mode === 'verify-ca' && ca)) return [anyName];
  if (mode === 'no-verify') return [{ ...verified, rejectUnauthorized: false }];
  throw mode === 'verify-ca'
    ? badSetting('sslmode=verify-ca needs a certificate to verify with.', 'Add sslrootcert=FILE to DATABASE_URL.')
    : badSetting(`There is no sslmode "${mode}".`, 'Use disable, allow, prefer, require, verify-ca or verify-full.');
}

/** Connections to one database, with a pool for each way of connecting that its `sslmode` allows. */
export class Pools {
  #pools: pg.Pool[];

  constructor(url: string) {
    const [address = '', search] = url.split(/\?(.*)/s);
    const parameters = new URLSearchParams(search);
    const connectionString = withoutTls(address, parameters);
    // A lost connection also fails the statement that was using it, which is where it is handled.
    const ignore = () => undefined;
    this.#pools = (isSocket(connectionString) ? [false] : tlsChoices(parameters)).map((ssl) =>
      new pg.Pool({
        connectionString,
        ssl,
        max: 4,
        keepAlive: true,
        connectionTimeoutMillis: 30_000,
        query_timeout: 120_000,
      })
        .on('error', ignore)
        .on('connect', (client) => client.on('error', ignore)),
    );
  }

  async connect(): Promise<pg.PoolClient> {
    const reasons = new Set<string>();
    for (const pool of this.#pools) {
      try {
        const client = await pool.connect();
        if (pool !== at(this.#pools, 0)) this.#pools = this.#pools.toReversed();
        return client;
      } catch (error) {
        const { code, syscall } = error as NodeJS.ErrnoException;
        // For a host name with several addresses, the error has a code and no message.
        reasons.add(messageOf(error) || String(code));
        if (syscall === 'connect' || /timeout/.test(messageOf(error))) break;
      }
    }
    if (reasons.size > 1) reasons.delete(NO_TLS);
    const message = `Cannot reach the database: ${[...reasons].join('; ')}`;
    throw new ExplainedError('database-unreachable', message, 'Check DATABASE_URL, and that the server is running.');
  }

  async end(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }
}

function withoutTls(address: string, parameters: URLSearchParams): string {
  const others = [...parameters].filter(([name]) => !['sslmode', ...TLS_FILES].includes(name));
  return others.length > 0 ? `${address}?${new URLSearchParams(others)}` : address;
}

function isSocket(url: string): boolean {
  try {
    return new pg.Client(url).host.startsWith('/');
  } catch {
    throw badSetting('DATABASE_URL is not a valid URL.', 'Percent-encode a password that holds / ? or #.');
  }
}
