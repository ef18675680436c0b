import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { Defer } from './report.ts';

const CACHE = join(tmpdir(), `linepulse-bench-${userInfo().uid}`);

/** A folder that is filled once and kept between runs. Its name must change when its content would. */
export async function cachedFolder(name: string, fill: (folder: string) => unknown): Promise<string> {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  console.error(`Making ${folder}`);
  mkdirSync(CACHE, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-draft-`);
  await fill(draft);
  renameSync(draft, folder);
  return folder;
}

/** A folder in which a package is installed, outside the project's own dependencies. */
export const installedPeer = (name: string, version: string): Promise<string> =>
  cachedFolder(`peer-${name}-${version}`, (cwd) => {
    writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
    execFileSync('npm', ['install', '--no-audit', '--no-fund', `${name}@${version}`], { cwd, stdio: ['ignore', 2, 2] });
  });

export function scratchFolder(defer: Defer): string {
  const folder = mkdtempSync(join(tmpdir(), 'linepulse-bench-run-'));
  defer(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
