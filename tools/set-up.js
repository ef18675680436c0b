// Installs and builds whatever is missing or out of date. It runs before any dependency is there, and before every
// command, so it is plain JavaScript and only looks at file times unless something has changed.
import '../apps/cli/src/check-node.js';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUILD_TOOLS = ['build', 'client', 'licenses', 'node-flags'].map((name) => `tools/${name}.ts`);
const BUILD_INPUTS = ['apps', 'libs', ...BUILD_TOOLS, 'package.json', 'package-lock.json'];
const BUILD_STAMP = 'node_modules/.cache/linepulse/build-stamp';

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const packagesIn = (lockFile) => JSON.parse(read(lockFile) || '{}').packages ?? {};

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Says nothing on standard output, which belongs to the command that follows. */
function run(doing, command, args) {
  console.error(`${doing}…`);
  const { status, error, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8', maxBuffer: Infinity });
  if (status !== 0) fail(`${error?.message ?? stdout + stderr}\n${doing} failed.`);
}

function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { optional, version }]) => !path || optional || (path in installed && installed[path].version === version),
  );
}

function filesUnder(path) {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isDirectory()) return [{ path, size: file?.size, changedMs: file?.mtimeMs }];
  return readdirSync(path)
    .filter((name) => !/^node_modules$|\.test\.ts$|\.tsbuildinfo$/.test(name))
    .flatMap((name) => filesUnder(join(path, name)));
}

const digest = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

// Without times, since the tests write the same bundle again.
const outputs = () => digest(filesUnder('dist').map(({ path, size }) => [path, size]));

/**
 * To build `npm install --global <git URL>`, npm runs itself in a temporary clone, by mistake with `--global` still on.
 * That leaves a link to the clone where the package is to be unpacked. Whatever was being unpacked there meanwhile would
 * be lost, so package.json bundles one small dependency, which has npm wait for this package before the others.
 */
function undoLinkToTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
  if (!gitUrl || isGlobal !== 'true' || !prefix) return;
  const folder = join(prefix, 'lib/node_modules/linepulse');
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  rmSync(folder);
  mkdirSync(folder);
}

if (process.platform === 'win32') fail('On Windows, run Linepulse in WSL, or with `docker compose up`.');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
undoLinkToTemporaryClone();

if (!isInstalled()) {
  // The npm that runs this script hands its own options down, as in `npm pack --dry-run` or `npm install --global`.
  const here = ['--prefix=.', '--global=false', '--dry-run=false', '--loglevel=error'];
  const options = ['--include=dev', '--ignore-scripts', '--no-save', '--no-audit'];
  run('Installing dependencies', 'npm', ['install', ...here, ...options]);
}

const inputs = digest(BUILD_INPUTS.flatMap(filesUnder));
if (read(BUILD_STAMP) !== inputs + outputs()) {
  run('Building', 'node_modules/.bin/nx', ['run-many', '--targets=build', '--output-style=static']);
  mkdirSync(dirname(BUILD_STAMP), { recursive: true });
  writeFileSync(BUILD_STAMP, inputs + outputs());
}
