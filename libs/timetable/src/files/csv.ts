import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { TIMETABLE_LIMITS } from '../limits.ts';

export async function readCsv(bytes: AsyncIterable<Uint8Array>, onRow: (cells: string[]) => void): Promise<void> {
  const parser = parse({
    bom: true,
    ltrim: true,
    relax_quotes: true,
    relax_column_count: true,
    skip_empty_lines: true,
    record_delimiter: ['\r\n', '\n', '\r'],
    max_record_size: TIMETABLE_LIMITS.rowLength,
  });
  await pipeline(bytes, parser, async (rows) => {
    for await (const cells of rows) onRow(cells);
  });
}
