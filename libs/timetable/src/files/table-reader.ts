import { StringDecoder } from 'node:string_decoder';
import { InputError, messageOf } from '@linepulse/base';
import { Findings } from '../findings.ts';
import { maxRows, TIMETABLE_LIMITS, tooLarge } from '../limits.ts';
import { CsvRows, countLines, wholeLines } from './csv.ts';
import { type Header, HeaderSearch, type RequiredColumns } from './header.ts';
import { Row } from './row.ts';
import type { SourceFile, TableName } from './table-files.ts';

/** Streams the rows of a timetable's tables, and tells how far it has come. */
export class TableReader {
  readonly findings = new Findings();
  readonly #totalBytes: number;
  #bytesRead = 0;

  constructor(
    private readonly files: ReadonlyMap<TableName, SourceFile>,
    private readonly onProgress: (fraction: number) => void,
  ) {
    this.#totalBytes = [...files.values()].reduce((sum, file) => sum + file.bytes, 0);
    if (this.#totalBytes > TIMETABLE_LIMITS.unpackedBytes) {
      throw tooLarge('The unpacked timetable', TIMETABLE_LIMITS.unpackedBytes, 'bytes');
    }
  }

  /** Returns the number of rows; a table that is absent or empty has none. `onRow` gets the same object each time. */
  async read(table: TableName, required: RequiredColumns, onRow: (row: Row) => void): Promise<number> {
    const source = this.files.get(table);
    if (!source) return 0;
    const file = `${table}.txt`;
    const search = new HeaderSearch(file, required);
    const limit = maxRows(table);
    let rowCount = 0;
    let linesAboveRows = 0;
    let csv: CsvRows | undefined;

    const limitBlanks = (lines: number) => {
      const { blankLines } = TIMETABLE_LIMITS;
      if (lines - 3 * rowCount > blankLines) throw tooLarge(file, blankLines, 'blank lines');
    };
    const rowsUnder = ({ columns, delimiter }: Header) => {
      const row = new Row(file, columns, this.findings);
      return new CsvRows(delimiter, linesAboveRows + 1, (cells, line) => {
        if (!row.moveTo(cells, line)) return limitBlanks(line);
        if (++rowCount > limit) throw tooLarge(file, limit, 'rows');
        onRow(row);
      });
    };
    for await (const lines of wholeLines(this.#textOf(source, file), file)) {
      const found = csv ? null : search.find(lines);
      if (!csv) {
        linesAboveRows += countLines(lines, 0, lines.length - (found?.rest.length ?? 0));
        limitBlanks(linesAboveRows);
      }
      if (found) csv = rowsUnder(found.header);
      csv?.write(found ? found.rest : lines);
      this.onProgress(Math.min(1, this.#bytesRead / (this.#totalBytes || 1)));
    }
    if (csv) csv.end();
    else search.refuseUnlessEmpty();
    return rowCount;
  }

  async *#textOf(source: SourceFile, file: string): AsyncIterable<string> {
    const decoder = new StringDecoder();
    let isUtf8 = true;
    try {
      for await (const bytes of source.read()) {
        const text = decoder.write(bytes);
        isUtf8 &&= !text.includes('\ufffd');
        this.#bytesRead += bytes.length;
        yield text;
      }
    } catch (error) {
      throw new InputError('timetable-damaged', `${file} cannot be read: ${messageOf(error)}.`, 'Get a fresh copy.');
    }
    if (!isUtf8) this.findings.add('not-utf-8', `${file} is not UTF-8, so some letters in its names are lost.`);
  }
}
