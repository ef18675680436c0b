import { stringify } from 'csv-stringify/sync';

const OPTIONS = {
  record_delimiter: 'windows',
  quoted_match: /[\r\n;\t]/,
  escape_formulas: true,
  cast: { boolean: String },
} as const;

/**
 * CSV that a spreadsheet opens as it is: marked as UTF-8, with an apostrophe before text that would run as a formula.
 * Numbers stay numbers, null is empty, and a list or an object is JSON.
 */
export async function* csvOf(
  columns: string[],
  batches: AsyncIterable<readonly object[]> | Iterable<readonly object[]>,
): AsyncGenerator<string> {
  // The header waits for the first rows, so that a failure to read them can still be reported as one.
  let header = stringify([columns], { ...OPTIONS, bom: true });
  for await (const rows of batches) {
    if (rows.length === 0) continue;
    yield header + stringify([...rows], { ...OPTIONS, columns });
    header = '';
  }
  if (header) yield header;
}
