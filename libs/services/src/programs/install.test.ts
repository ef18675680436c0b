import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { embeddedOptions } from '@linepulse/tools/testing/embedded';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ensureProgram } from './install.ts';
import { REDIS } from './redis.ts';

const server = (version: string) => `echo "Server v=${version} bits=64"`;
const install = (path: string) => `printf '#!/bin/sh\\n%s' '${server('8.1.0')}' > "${path}"; /bin/chmod +x "${path}"`;
const MICROMAMBA = `/bin/mkdir -p "$4/bin"; ${install('$4/bin/valkey-server')}`;

/** A machine with no terminal, whose PATH holds only these scripts. Each notes how it was called. */
async function machine(uid: number, scripts: Record<string, string>) {
  const folder = scratchFolder();
  const noted = join(folder, 'calls');
  for (const [name, body] of Object.entries(scripts)) {
    await writeFile(join(folder, name), `#!/bin/sh\necho ${name} "$@" >> "${noted}"\n${body}`, { mode: 0o755 });
  }
  vi.stubGlobal('process', Object.create(process, { getuid: { value: () => uid } }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const context = { log: embeddedOptions(folder).log, env: { PATH: folder, XDG_CACHE_HOME: folder } };
  const calls = async () => (existsSync(noted) ? (await readFile(noted, 'utf8')).trim().split('\n') : []);
  const prefix = join(folder, 'linepulse/valkey-server');
  const create = `micromamba create -y -p ${prefix} --override-channels -c conda-forge valkey-server`;
  return { folder, prefix, create, calls, ensureRedis: () => ensureProgram(REDIS, context) };
}

it('passes over a server that is too old for the queues', async () => {
  const { folder, ensureRedis } = await machine(1000, {
    'redis-server': server('6.0.16'),
    'valkey-server': server('7.2.5'),
  });
  expect(await ensureRedis()).toBe(join(folder, 'valkey-server'));
});

it('installs into its own cache, once, as root in a container', async () => {
  const { prefix, create, calls, ensureRedis } = await machine(0, { micromamba: MICROMAMBA, 'apt-get': '' });
  await ensureRedis();
  expect(await ensureRedis()).toBe(join(prefix, 'bin/valkey-server'));
  expect(await calls()).toEqual([create]);
});

it('turns to apt when conda fails', async () => {
  const { folder, ensureRedis } = await machine(0, {
    conda: 'exit 1',
    'apt-get': `[ "$1" = install ] || exit; ${install('$PATH/redis-server')}`,
  });
  expect(await ensureRedis()).toBe(join(folder, 'redis-server'));
});

it('installs nothing for a user whom it cannot ask, and says what to run', async () => {
  const { create, calls, ensureRedis } = await machine(1000, { micromamba: MICROMAMBA });
  await expect(ensureRedis()).rejects.toMatchObject({ code: 'program-missing', advice: `Run: ${create}` });
  expect(await calls()).toEqual([]);
});
