import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LINEPULSE } from '../testing/cli.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));

const FENCES: [fence: RegExp, inItsPlace: string][] = [
  [/ipairs\(plan\.fields\)/, 'ipairs({})'],
  [/ipairs\(plan\.entries\)/, 'ipairs({})'],
  [/ipairs\(plan\.lengths\)/, 'ipairs({})'],
  [/WHERE \(excluded\.snapshots.*/, ''],
];

/** Copies the bundle into a folder with the fences of `Commit` and of stored windows taken out. Gives its command. */
export function unfencedProgram(folder: string): string {
  const bundle = join(folder, 'dist/apps/cli');
  cpSync(dirname(LINEPULSE), bundle, { recursive: true });
  for (const name of ['package.json', 'node_modules', 'libs']) symlinkSync(join(root, name), join(folder, name));
  const scripts = readdirSync(bundle).flatMap((name) => (name.endsWith('.js') ? join(bundle, name) : []));
  for (const [fence, inItsPlace] of FENCES) {
    const script = scripts.find((path) => fence.test(readFileSync(path, 'utf8')));
    if (!script) throw new Error(`The bundle has no fence ${fence}`);
    writeFileSync(script, readFileSync(script, 'utf8').replace(fence, inItsPlace));
  }
  return join(bundle, basename(LINEPULSE));
}
