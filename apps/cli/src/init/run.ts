import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, messageOf, shellWord } from '@linepulse/base';
import { starterConfig } from '@linepulse/config';
import { print, printable } from '../output.ts';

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

export async function runInit(feeds: string[], { gtfs, header = [], output }: InitOptions): Promise<void> {
  const { text, variables } = starterConfig({ feeds, headers: header, gtfs }, dirname(output));
  await writeNew(output, text);
  const lines = [
    `Wrote ${output}.`,
    variables.size > 0 ? 'Your keys are not in it. Set each as you gave it, then start:' : 'Start with:',
    ...[...variables].map(([name, description]) => `  export ${name}='…'  # ${description}`),
    `  linepulse up --config ${shellWord(output)}`,
  ];
  await print(printable(`${lines.join('\n')}\n`));
}
