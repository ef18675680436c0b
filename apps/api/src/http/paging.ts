import { z } from 'zod';
import { invalidRequest } from './problems.ts';

/** A row's place in its list. No two rows share one. */
export type Key = (string | number)[];

/** All the rows in any order, or for a long list, batches that follow one another in the order of their keys. */
export type Rows<Row> = readonly Row[] | AsyncIterable<readonly Row[]>;

const keySchema = z.array(z.union([z.string().regex(/^[^\0]*$/), z.number()])).min(1);

// A cursor is the key of the last row given, so a page starts in the right place whatever has come or gone since.
export const cursorOf = (key: Key): string => Buffer.from(JSON.stringify(key)).toString('base64url');

export function keyOfCursor(cursor: string): Key {
  try {
    return keySchema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw invalidRequest('cursor: pass the "next" of the page before, unchanged.');
  }
}

function compareKeys(a: Key, b: Key): number {
  for (const [index, part] of a.entries()) {
    const other = b[index] ?? '';
    if (part !== other) return part < other ? -1 : 1;
  }
  return 0;
}

export const sortedByKey = <Row>(rows: readonly Row[], keyOf: (row: Row) => Key): Row[] =>
  rows
    .map((row) => ({ row, key: keyOf(row) }))
    .sort((a, b) => compareKeys(a.key, b.key))
    .map(({ row }) => row);

/** At most `limit` of the rows after a key, in batches. */
export async function* rowsAfter<Row>(
  rows: Rows<Row>,
  keyOf: (row: Row) => Key,
  after: Key | null,
  limit: number,
): AsyncGenerator<Row[]> {
  let room = limit;
  for await (const batch of Symbol.asyncIterator in rows ? rows : [sortedByKey(rows, keyOf)]) {
    const wanted = batch.filter((row) => !after || compareKeys(keyOf(row), after) > 0).slice(0, room);
    yield wanted;
    room -= wanted.length;
    if (room === 0) return;
  }
}
