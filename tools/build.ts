import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EMPTY_DATABASE, writeEmptyDatabase } from '@linepulse/services';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { licensesOf } from './licenses.ts';
import { NODE_FLAGS } from './node-flags.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist/apps/cli');
const ENTRY_SUFFIX = '.entry.ts';

/**
 * Libraries go into the bundle, which Node loads in half the time that it takes to find and read their many files.
 * The package's `dependencies` are those that cannot: they have native code or other files beside them.
 */
export const BUNDLING = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(manifest.dependencies),
  // Libraries in CommonJS load Node's own modules with `require`.
  banner: { js: "import nodeModule from 'node:module'; const require = nodeModule.createRequire(import.meta.url);" },
} satisfies BuildOptions;

/** A shell runs the second line, and Node takes it for a comment. `env -S` would be plainer, but BusyBox lacks it. */
function giveNodeItsFlags(command: string): void {
  const launcher = `#!/bin/sh\n':' //; exec node ${NODE_FLAGS.join(' ')} "$0" "$@"`;
  writeFileSync(
    command,
    readFileSync(command, 'utf8').replace(/^#!.*/, () => launcher),
  );
}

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

async function bundle(): Promise<void> {
  const { metafile } = await build({
    ...BUNDLING,
    absWorkingDir: root,
    metafile: true,
    entryPoints: entryPoints(),
    outdir,
    splitting: true,
    logLevel: 'warning',
  });
  giveNodeItsFlags(join(outdir, 'linepulse.js'));
  writeFileSync(join(outdir, 'licenses.md'), licensesOf(root, Object.keys(metafile.inputs)));
  // Chunks are named by their content, so those of earlier builds would pile up and be published.
  const written = new Set(Object.keys(metafile.outputs).map((path) => basename(path)));
  for (const file of readdirSync(outdir)) {
    if (file.endsWith('.js') && !written.has(file)) rmSync(join(outdir, file));
  }
}

/** It takes seconds to make and depends only on PGlite's version, so it is kept between builds. */
async function addEmptyDatabase(): Promise<void> {
  const cache = join(root, 'node_modules/.cache/linepulse');
  const kept = join(cache, `${manifest.dependencies['@electric-sql/pglite']}-${EMPTY_DATABASE}`);
  if (!existsSync(kept)) {
    mkdirSync(cache, { recursive: true });
    await writeEmptyDatabase(`${kept}.${process.pid}`);
    renameSync(`${kept}.${process.pid}`, kept);
  }
  copyFileSync(kept, join(outdir, EMPTY_DATABASE));
}

export async function buildServer(): Promise<void> {
  await bundle();
  await addEmptyDatabase();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildServer();
