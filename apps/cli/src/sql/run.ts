import { at } from '@linepulse/base';
import { ProgressLine } from '@linepulse/fetcher';
import { createLogger } from '@linepulse/telemetry';
import { openStored } from '../history/open.ts';
import { Lifetime } from '../lifetime.ts';
import { print, printable, printJsonLines } from '../output.ts';
import { counted } from '../words.ts';
import { type Answer, answerSql } from './query.ts';

/** The columns are as wide as the first page needs, so that rows need not wait for the last. */
async function printTable({ columns, pages }: Answer): Promise<void> {
  const textOf = (cell: unknown) =>
    printable(typeof cell === 'string' ? cell : cell === null ? '' : JSON.stringify(cell)).replaceAll('\n', ' ');
  let widths: number[] | undefined;
  const lineOf = (row: unknown[]) => {
    const cells = row.map((cell, index) =>
      textOf(cell)[typeof cell === 'number' ? 'padStart' : 'padEnd'](widths?.[index] ?? 0),
    );
    return `${cells.join('  ').trimEnd()}\n`;
  };
  let count = 0;
  for await (const rows of pages) {
    const lines = widths ? rows : [columns, ...rows];
    widths ??= columns.map((_, index) => Math.max(...lines.map((row) => textOf(row[index]).length)));
    await print(lines.map(lineOf).join(''));
    count += rows.length;
  }
  if (!widths) await print(lineOf(columns));
  process.stderr.write(`${counted(count, 'row')}\n`);
}

async function printJson({ columns, pages }: Answer): Promise<void> {
  for await (const rows of pages) {
    await printJsonLines(rows.map((row) => Object.fromEntries(row.map((cell, index) => [at(columns, index), cell]))));
  }
}

export async function runSql(sql: string, options: { json?: boolean; dataDir: string }): Promise<void> {
  await Lifetime.run(async (lifetime) => {
    const { source } = await openStored(lifetime, options);
    const line = new ProgressLine(createLogger());
    lifetime.onEnd(() => line.close());
    const onProgress = (view: string, fraction: number) =>
      line.show(`Copying ${view} for this and later queries: ${Math.floor(100 * fraction)} %`, fraction);
    await answerSql({ ...source, signal: lifetime.signal, onProgress }, sql, (answer) => {
      line.close();
      return (options.json ? printJson : printTable)(answer);
    });
  });
}
