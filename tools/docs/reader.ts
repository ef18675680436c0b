// Follows a guide as its reader would. In a guide:
// - an `sh` block is run, and `linepulse up` or `simulate` is left running;
// - a block after "Save this as `NAME`:" becomes that file;
// - a `text` block has lines that the command before it must print, in order. A line `…` stands for any;
// - `<!-- varies: PATTERN -->` before that block marks the parts that may differ, as long as they fit the pattern.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { LINEPULSE, type RunningCommand, startLinepulse } from '../testing/cli.ts';
import { scratchFolder } from '../testing/runtime.ts';
import { ROOT, readPage } from './pages.ts';

const PATIENTLY = { timeout: 60_000, interval: 500 };
const PRELUDE = `set -eo pipefail
linepulse() { "$LINEPULSE" "$@"; }
npm() { command npm --prefix "$ROOT" --no-update-notifier "$@"; }
`;

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function patternOf(shown: string, varies = '(?!)'): RegExp {
  const parts = new RegExp(`(?<varying>${varies})|.`, 'g');
  const lineOf = (line: string) =>
    [...line.matchAll(parts)].map(([text, varying]) => (varying ? `(?:${varies})` : literally(text))).join('');
  const lines = shown.split('\n').map((line) => (line === '…' ? '(?:.*\n)*?' : `${lineOf(line)}\n`));
  return new RegExp(`^${lines.join('')}`, 'm');
}

function blocksOf(page: string) {
  return [...page.matchAll(/(?<=^(.*)\n\n)```(\w+)\n([\s\S]*?)\n```$/gm)].map(
    ([, before = '', language, text = '']) => ({
      language,
      text,
      file: /^Save this as `(.+)`:$/.exec(before)?.[1],
      varies: /^<!-- varies: (.+) -->$/.exec(before)?.[1],
    }),
  );
}

export class Reader {
  folder = scratchFolder();
  readonly #servers = new Map<string, RunningCommand>();

  /** @param swaps what stands in for the guides' ports and servers */
  constructor(
    readonly swaps: Record<string, string> = {},
    readonly env: Record<string, string> = {},
  ) {
    onTestFinished(async () => void (await Promise.all([...this.#servers.keys()].map((name) => this.stop(name)))));
  }

  async stop(name: string): Promise<void> {
    await this.#servers.get(name)?.stop('SIGINT');
    this.#servers.delete(name);
  }

  async follow(guide: string): Promise<void> {
    const swappable = new RegExp(['(?!)', ...Object.keys(this.swaps).map(literally)].join('|'), 'g');
    const blocks = blocksOf(readPage(guide).replace(swappable, (text) => this.swaps[text] ?? text));
    expect(blocks).not.toEqual([]);
    for (const [index, { language, text, file }] of blocks.entries()) {
      const next = blocks[index + 1];
      if (file) writeFileSync(join(this.folder, file), text);
      else if (language === 'sh')
        await this.#type(text, next?.language === 'text' ? patternOf(next.text, next.varies) : /^/);
      else expect(blocks[index - 1]?.language, `${guide} has a block that is never tried:\n${text}`).toBe('sh');
    }
  }

  async #type(command: string, shown: RegExp): Promise<void> {
    for (const [, name = '', value = ''] of command.matchAll(/^export (\w+)=(.*)/gm)) this.env[name] = value;
    const [, server] = /^linepulse (up|simulate)\b/.exec(command) ?? [];
    if (server) {
      const running = startLinepulse(command.split(/[\s\\]+/).slice(1), { cwd: this.folder, env: this.env });
      this.#servers.set(server, running);
      await expect
        .poll(() => running.output.stdout + running.output.stderr, { ...PATIENTLY, interval: 50 })
        .toMatch(shown);
    } else if (this.#servers.has('up')) {
      // A reader is slower than a test, and finds the first poll done.
      await expect.poll(() => this.#run(command), PATIENTLY).toMatch(shown);
    } else {
      expect(await this.#run(command)).toMatch(shown);
    }
    this.folder = join(this.folder, /^cd (\S+)$/m.exec(command)?.[1] ?? '.');
  }

  async #run(command: string): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.folder, LINEPULSE, ROOT, ...this.env };
    const { stdout } = await promisify(execFile)('bash', ['-c', PRELUDE + command], { cwd: this.folder, env });
    // CSV has a byte order mark and CRLF.
    return stdout.replace(/[\uFEFF\r]/g, '');
  }
}
