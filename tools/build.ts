import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

const root = fileURLToPath(new URL('..', import.meta.url));
const ENTRY_SUFFIX = '.entry.ts';

/** Every `<name>.entry.ts` starts a process or a thread, and becomes `dist/apps/cli/<name>.js`. */
function entryPoints(): Record<string, string> {
  const sources = ['apps', 'libs'].flatMap((group) =>
    readdirSync(join(root, group)).map((project) => join(root, group, project, 'src')),
  );
  const entries = sources.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith(ENTRY_SUFFIX))
      .map((file) => [basename(file, ENTRY_SUFFIX), join(folder, file)]),
  );
  return Object.fromEntries(entries);
}

export async function buildServer(): Promise<void> {
  await build({
    entryPoints: entryPoints(),
    outdir: join(root, 'dist/apps/cli'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(manifest.dependencies),
    logLevel: 'warning',
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildServer();
