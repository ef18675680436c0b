import { strToU8, Zip, ZipDeflate } from 'fflate';
import type { Table } from './tables.ts';

const PIECE_CHARACTERS = 256 * 1024;
// A zip holds local times, so a time without a zone gives the same bytes everywhere.
const MODIFIED_AT = '2020-01-01T12:00:00';

/** No name in the city holds a comma or a quote, so no field needs quoting. */
function* csvPieces({ columns, rows }: Table): Generator<string> {
  let piece = `${columns.join(',')}\n`;
  for (const row of rows) {
    piece += `${row.join(',')}\n`;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}

/** Holds only one piece of one table at a time. */
export function* zipChunks(tables: Table[]): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const table of tables) {
    const file = new ZipDeflate(table.file, { level: 1 });
    file.mtime = MODIFIED_AT;
    zip.add(file);
    for (const piece of csvPieces(table)) {
      file.push(strToU8(piece));
      yield* ready.splice(0);
    }
    file.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}
