import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';

export interface Program {
  /** As a person would say it. */
  name: string;
  /** The executable, if a suitable one is in one of these folders. */
  find(folders: string[]): Promise<string | undefined>;
  /** What each package manager calls it. */
  packages: { conda?: string[]; brew: string[]; apt: string[] };
}

/** The program's own conda environment, in the user's cache. */
export function condaPrefix({ packages }: Program, env: NodeJS.ProcessEnv): string | undefined {
  const cache = env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return packages.conda && join(cache, 'linepulse', packages.conda.join('+'));
}

export const foldersOnPath = (env: NodeJS.ProcessEnv): string[] => (env.PATH ?? '').split(delimiter).filter(isAbsolute);

/** The files by those names that exist in those folders. */
export const candidates = (folders: string[], names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => join(folder, name))).filter(existsSync);

export function findProgram(program: Program, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const prefix = condaPrefix(program, env);
  return program.find([...foldersOnPath(env), ...(prefix ? [join(prefix, 'bin')] : [])]);
}
