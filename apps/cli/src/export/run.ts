import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import { csvOf } from '@linepulse/pipeline';
import { linesCalled, namesPeriod, withHistory } from '../history/open.ts';
import { usageError } from '../options.ts';
import { printCsv } from '../output.ts';
import { exportParquet } from './parquet.ts';
import { type ExportOptions, TABLES, type TableName } from './tables.ts';

const ALL_DAYS = { from: '1970-01-02', to: '2999-12-30' };

/** The file appears only when it is whole. */
async function writeOutput(output: string, write: (partial: string) => Promise<void>): Promise<void> {
  const partial = `${resolve(output)}.${randomUUID()}.partial`;
  const refuse = (error: unknown) =>
    Promise.reject(
      new InputError('unwritable-file', `${output} cannot be written: ${messageOf(error)}`, 'Check the path.'),
    );
  await writeFile(partial, '').catch(refuse);
  try {
    await write(partial);
    await rename(partial, output).catch(refuse);
  } finally {
    await rm(partial, { force: true });
  }
}

export async function runExport(name: TableName, paths: string[], options: ExportOptions): Promise<void> {
  if (options.step && name !== 'windows') throw usageError('--step goes with windows.');
  if (options.withSource && name !== 'visits') throw usageError('--with-source goes with visits.');
  const { output, format = /\.parquet$/i.test(output ?? '') ? 'parquet' : 'csv' } = options;
  if (format === 'parquet' && output === undefined) throw usageError('Parquet needs a file.', 'Name it with --output.');

  await withHistory(paths, options, async (history) => {
    // An end that is left out is open, so that an export never holds less than was meant.
    const { date, from = ALL_DAYS.from, to = ALL_DAYS.to } = options;
    const period = await history.period(date === undefined ? { from, to } : options);
    const lines = await linesCalled(history, period, options.line);
    const { columns, pages } = TABLES[name]({ history, period, lines, options });
    let rowCount = 0;
    async function* counted() {
      for await (const page of pages) {
        history.signal?.throwIfAborted();
        rowCount += page.length;
        yield page;
      }
    }
    if (output === undefined) {
      await printCsv(csvOf(columns, counted()));
    } else {
      await writeOutput(output, (path) =>
        format === 'parquet'
          ? exportParquet(history, path, columns, counted())
          : writeFile(path, csvOf(columns, counted())),
      );
    }
    if (rowCount === 0) process.stderr.write(`There are no ${name}${namesPeriod(options) ? ' in that range' : ''}.\n`);
  });
}
