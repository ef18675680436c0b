import { spawnSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '@linepulse/tools/testing/runtime';
import { expect, it } from 'vitest';

const inRoot = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** As on those versions, `require` cannot load an ES module. */
function runAs(version: string, script: string, ...args: string[]) {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '${version}' })`;
  const options = ['--no-experimental-require-module', '--import', pretend];
  return spawnSync(process.execPath, [...options, inRoot(script), ...args], { encoding: 'utf8' });
}

it.each(['20.18.3', '21.7.3', '22.11.0'])('says at once that Node %s will not do', (version) => {
  for (const script of ['tools/set-up.js', 'dist/apps/cli/linepulse.js']) {
    expect(runAs(version, script, '--help')).toMatchObject({
      status: 1,
      stderr: `Linepulse runs on Node 20.19 and later in 20, or on 22.12 and later. This is ${version}.\n`,
    });
  }
});

it.each(['20.19.0', '22.12.0', '24.0.0'])('lets Node %s through', (version) => {
  expect(runAs(version, 'apps/cli/src/check-node.js')).toMatchObject({ status: 0, stderr: '' });
});

it('keeps npm from printing a key that is given to `npm start`', () => {
  const cwd = scratchFolder();
  copyFileSync(inRoot('.npmrc'), join(cwd, '.npmrc'));
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { start: 'echo started; false' } }));
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name)));
  const { stdout, stderr } = spawnSync('npm', ['start', '--', '--header', 'x-api-key: hunter2'], { cwd, env });
  expect(`${stdout}${stderr}`).toBe('started\n');
});
