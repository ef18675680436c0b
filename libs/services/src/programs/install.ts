import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { InputError, shellWord } from '@linepulse/base';
import type { Context } from '../context.ts';
import { candidates, condaPrefix, findProgram, foldersOnPath, type Program } from './program.ts';

type Command = [string, ...string[]];

const isRoot = () => process.getuid?.() === 0;

/** The ways to install the program here, those that touch only our own cache first. Each is a list of commands. */
function recipes(program: Program, env: NodeJS.ProcessEnv): Command[][] {
  const { conda = [], brew, apt } = program.packages;
  const has = (tool: string) => candidates(foldersOnPath(env), [tool]).length > 0;
  const aptGet: Command = isRoot() ? ['apt-get'] : ['sudo', 'apt-get'];
  const prefix = condaPrefix(program, env);
  const found: Command[][] = [];
  for (const tool of ['micromamba', 'conda'].filter(has)) {
    if (prefix)
      found.push([[tool, 'create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...conda]]);
  }
  if (has('brew')) found.push([['brew', 'install', ...brew]]);
  if (has('apt-get'))
    found.push([
      [...aptGet, 'update'],
      [...aptGet, 'install', '-y', '--no-install-recommends', ...apt],
    ]);
  return found;
}

const spelled = (recipe: Command[]) => recipe.map((command) => command.map(shellWord).join(' ')).join(' && ');

/** Root with no terminal is a container or a CI job, where nobody is there to ask. */
async function mayInstall(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return isRoot() && !process.stdin.isTTY;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [Y/n] `).catch(() => 'no');
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

async function run(recipe: Command[], env: NodeJS.ProcessEnv): Promise<void> {
  for (const [command, ...args] of recipe) {
    // Standard output is for results, so the installer speaks on standard error.
    const child = spawn(command, args, { env: { ...env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: ['ignore', 2, 2] });
    await new Promise((resolve) => child.on('error', resolve).on('exit', resolve));
  }
}

/** The program's executable, installed first if need be and allowed. */
export async function ensureProgram(program: Program, { log, env }: Context): Promise<string> {
  const present = await findProgram(program, env);
  if (present) return present;

  const ways = recipes(program, env);
  for (const recipe of ways) {
    if (!(await mayInstall(`${program.name} is needed. Install it with \`${spelled(recipe)}\`?`))) break;
    log.info(`Installing ${program.name}: ${spelled(recipe)}`);
    await run(recipe, env);
    const installed = await findProgram(program, env);
    if (installed) return installed;
  }
  const { brew, apt } = program.packages;
  const advice = ways[0]
    ? `Run: ${spelled(ways[0])}`
    : `Install it with your package manager, as in \`brew install ${brew.join(' ')}\` or \`apt-get install ${apt.join(' ')}\`.`;
  throw new InputError('program-missing', `${program.name} is not installed`, advice);
}
