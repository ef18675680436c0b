import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { serveApi } from '@linepulse/tools/testing/api';
import { scratchFolder, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();
const root = fileURLToPath(new URL('../../../..', import.meta.url));

const PROGRAM = `
import { createClient } from 'linepulse/client';
const api = createClient({ baseUrl: 'URL' });
const { data } = await api.GET('/api/v1/networks', { params: { query: { limit: 1 } } });
const { error } = await api.GET('/api/v1/networks/{network}/trips', { params: { path: { network: 'nowhere' } } });
console.log(data?.data[0]?.timeZone.toLowerCase(), error?.code);
// @ts-expect-error: no such status
export const wrong = () => api.GET('/api/v1/networks/{network}/trips', { params: { path: { network: '' }, query: { status: ['x'] } } });
`;

it("gives a user's program a client that the compiler checks, and that works", async () => {
  const { url } = await serveApi(await runtimes.open());
  const cwd = scratchFolder();
  const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd });
  await node(join(root, 'node_modules/tsx/dist/cli.mjs'), join(root, 'tools/client.ts'));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules/linepulse'));
  writeFileSync(join(cwd, 'main.mts'), PROGRAM.replace('URL', url));
  await node(
    join(root, 'node_modules/typescript/bin/tsc'),
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    'main.mts',
  );
  expect((await node('main.mjs')).stdout).toBe('utc not-found\n');
});
