import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync } from 'node:fs';
import { join, matchesGlob, relative } from 'node:path';
import { CHECKOUT, readText } from './files.ts';

const linesOf = (path: string) =>
  readText(path)
    .split('\n')
    .filter((line) => /^[^#]/.test(line));

const instructions = (name: string) =>
  linesOf('Dockerfile').flatMap((line) => (line.startsWith(`${name} `) ? line.slice(name.length + 1) : []));

export const imageEnvironment = (): Record<string, string> =>
  Object.fromEntries(instructions('ENV').flatMap((line) => line.split(' ').map((pair) => pair.split('='))));

function isInContext(path: string): boolean {
  const rule = linesOf('.dockerignore').findLast((line) => matchesGlob(`x${path}`, line.replace(/^!?(?!\*\*)/, 'x')));
  return path === '' || !rule || rule.startsWith('!');
}

/** Takes the Dockerfile's steps with this machine's Node, in a folder that stands for the image's root. */
export function buildImage(root: string): void {
  const inRoot = (text: string) => text.replace(/(?<=^| )\/(?=src|app|data|config|usr)/g, `${root}/`);
  mkdirSync(join(root, 'usr/local/bin'), { recursive: true });
  let cwd = root;
  for (const line of linesOf('Dockerfile')) {
    const argument = inRoot(line.replace(/^\w+ /, ''));
    if (line.startsWith('WORKDIR')) {
      cwd = argument;
      mkdirSync(cwd, { recursive: true });
    } else if (line === 'COPY . .') {
      cpSync(CHECKOUT, cwd, { recursive: true, filter: (path) => isInContext(relative(CHECKOUT, path)) });
    } else if (line.startsWith('RUN')) {
      console.log(line);
      // The image's user is the one who runs this.
      execFileSync('sh', ['-c', argument.replace('-o node -g node', '')], { cwd, stdio: 'pipe', maxBuffer: Infinity });
    }
  }
}
