import { InputError, messageOf } from '@linepulse/model';
import { Findings } from '../findings.ts';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';
import { readCsv } from './csv.ts';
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

  /** A table that is absent has no rows. `onRow` gets the same object each time. */
  async read(table: TableName, required: readonly string[], onRow: (row: Row) => void): Promise<void> {
    const file = this.files.get(table);
    if (!file) return;
    let row: Row | undefined;
    await readCsv(this.#bytesOf(file), (cells) => {
      if (!row) {
        row = new Row(
          `${table}.txt`,
          cells.map((cell) => cell.trim().toLowerCase()),
          this.findings,
        );
        const missing = required.find((column) => !row?.hasColumn(column));
        if (missing) throw new InputError('timetable-header', `${table}.txt has no ${missing} column.`);
        return;
      }
      row.cells = cells;
      onRow(row);
    });
  }

  async *#bytesOf(file: SourceFile): AsyncIterable<Uint8Array> {
    try {
      for await (const chunk of file.read()) {
        yield chunk;
        this.#bytesRead += chunk.length;
        this.onProgress(Math.min(1, this.#bytesRead / this.#totalBytes));
      }
    } catch (error) {
      throw new InputError('timetable-damaged', `${file.path} cannot be read: ${messageOf(error)}.`);
    }
  }
}
