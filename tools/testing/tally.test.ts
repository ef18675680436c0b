import { spawnSync } from 'node:child_process';
import { symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from './runtime.ts';

const SUITE = `
  const cannotRun = (reason) => () => { throw Object.assign(new Error(reason), { name: 'CannotRun' }); };
  it('passes', () => {});
  it('needs a browser', cannotRun('no browser'));
  describe('needs a server', () => {
    let server;
    beforeAll(cannotRun('no server'));
    afterAll(() => server.stop());
    it('asks it', () => {});
  });`;

it.each([
  { where: 'on a laptop', CI: '', status: 0, lastLine: '1 passed, 0 failed, 2 skipped' },
  { where: 'in CI', CI: 'true', status: 1, lastLine: '1 passed, 2 failed' },
])('counts tests that cannot run, with their reasons, $where', async ({ CI, status, lastLine }) => {
  const cwd = scratchFolder();
  const [runner, tally] = ['runner.ts', 'tally.ts'].map((file) => join(import.meta.dirname, file));
  const config = { test: { globals: true, runner, reporters: [tally] } };
  await writeFile(join(cwd, 'vitest.config.mjs'), `export default ${JSON.stringify(config)}`);
  await writeFile(join(cwd, 'some.test.js'), SUITE);
  await symlink(join(import.meta.dirname, '../../node_modules'), join(cwd, 'node_modules'));

  const run = spawnSync('node_modules/.bin/vitest', ['run'], { cwd, env: { ...process.env, CI }, encoding: 'utf8' });
  const lines = run.stdout.trim().split('\n');
  expect(lines).toContain('Skipped in some.test.js: no browser');
  expect(lines).toContain('Skipped in some.test.js: no server');
  expect([run.status, lines.at(-1)]).toEqual([status, lastLine]);
});
