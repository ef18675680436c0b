import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import { candidates, ensureProgram, findProgram, type Program, REDIS } from '@linepulse/services';
import { dockerAnswers } from './docker.ts';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const MAC_BROWSERS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** Debian keeps the servers off PATH, one folder to a version. */
function postgresServers(folders: string[]): string[] {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).reverse() : [];
  const debian = versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
  return candidates([...folders, ...debian], ['postgres']).map((server) => realpathSync(server));
}

function hasPostgis(server: string): boolean {
  const config = join(dirname(server), 'pg_config');
  const shared = existsSync(config) && execFileSync(config, ['--sharedir'], { encoding: 'utf8' }).trim();
  return Boolean(shared) && existsSync(`${shared}/extension/postgis.control`);
}

const POSTGIS: Program = {
  name: 'PostgreSQL with PostGIS',
  packages: {
    // Root runs the server as `nobody`, who cannot reach into root's cache.
    conda: process.getuid?.() === 0 ? undefined : ['postgresql', 'postgis'],
    brew: ['postgresql', 'postgis'],
    apt: ['postgresql', 'postgresql-postgis'],
  },
  find: async (folders) => postgresServers(folders).find(hasPostgis),
};

const POSTGRES: Program = {
  ...POSTGIS,
  name: 'PostgreSQL',
  find: async (folders) => (await POSTGIS.find(folders)) ?? postgresServers(folders)[0],
};

const PGBOUNCER: Program = {
  name: 'PgBouncer',
  packages: { brew: ['pgbouncer'], apt: ['pgbouncer'] },
  find: async (folders) => candidates([...folders, '/usr/sbin'], ['pgbouncer'])[0],
};

const CHROMIUM: Program = {
  name: 'Chromium',
  packages: { brew: ['--cask', 'chromium'], apt: ['chromium'] },
  find: async (folders) =>
    process.env.CHROMIUM_PATH ??
    candidates(folders, ['chromium', 'chromium-browser', 'google-chrome'])[0] ??
    MAC_BROWSERS.find(existsSync),
};

const SEAWEEDFS: Program = {
  name: 'SeaweedFS, an S3 server',
  packages: { conda: ['seaweedfs'], brew: ['seaweedfs'], apt: ['seaweedfs'] },
  find: async (folders) => candidates(folders, ['weed'])[0],
};

/** Runs once before the tests. What cannot be had is reported here, and its tests are skipped. */
export async function installPrograms(): Promise<void> {
  const log = { debug() {}, info: console.error, warn: console.error };
  for (const program of [REDIS, CHROMIUM, PGBOUNCER, SEAWEEDFS, ...((await dockerAnswers()) ? [] : [POSTGIS])]) {
    await ensureProgram(program, { log, env: process.env }).catch((error) => {
      log.warn(`${messageOf(error)}. ${error instanceof InputError ? error.advice : ''}`);
    });
  }
}

/** A test or a `beforeAll` that throws this counts as skipped, with the reason. */
export class CannotRun extends Error {
  override name = 'CannotRun';
}

const finder = (program: Program) => async (): Promise<string> => {
  const path = await findProgram(program, process.env);
  if (!path) throw new CannotRun(`${program.name} is not installed`);
  return path;
};

export const findRedis = finder(REDIS);
export const findPostgres = finder(POSTGRES);
export const findPostgis = finder(POSTGIS);
export const findChromium = finder(CHROMIUM);
export const findPgBouncer = finder(PGBOUNCER);
export const findSeaweed = finder(SEAWEEDFS);
