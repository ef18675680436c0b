import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf, shellWord } from '@linepulse/base';
import { networkFromOptions, starterConfig } from '@linepulse/config';
import { DEFAULT_DATA_DIR } from '../options.ts';
import { print, printable } from '../output.ts';
import { folderOfFeeds } from '../sources/folder.ts';

interface InitOptions {
  gtfs?: string;
  header?: string[];
  output: string;
}

async function writeNew(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: 'wx' });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    const exists = code === 'EEXIST' && syscall === 'open';
    const problem = exists ? 'already exists, and was left as it is' : `cannot be written (${messageOf(error)})`;
    throw new InputError('cannot-write', `${path} ${problem}.`, 'Name another file with --output.');
  }
}

/** `up --feed` keeps its history in a folder of its own, where a config would not look. */
function historyOption(feeds: string[], headers: string[]): string {
  const name = folderOfFeeds(DEFAULT_DATA_DIR, networkFromOptions({ feeds, headers }), feeds);
  const folder = join(DEFAULT_DATA_DIR, name);
  return existsSync(folder) ? ` --data-dir ${shellWord(folder)}  # goes on with the history of these feeds` : '';
}

export async function runInit(feeds: string[], { gtfs, header = [], output }: InitOptions): Promise<void> {
  const { text, variables } = starterConfig({ feeds, headers: header, gtfs }, dirname(output));
  await writeNew(output, text);
  const lines = [
    `Wrote ${output}.`,
    variables.size > 0 ? 'Your keys are not in it. Set each as you gave it, then start:' : 'Start with:',
    ...[...variables].map(([name, description]) => `  export ${name}='…'  # ${description}`),
    `  linepulse up --config ${shellWord(output)}${historyOption(feeds, header)}`,
  ];
  await print(printable(`${lines.join('\n')}\n`));
}
