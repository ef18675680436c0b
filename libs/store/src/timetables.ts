import type { Database } from './database.ts';

const PART_BYTES = 2 * 2 ** 20;

/** Stores a serialised timetable in short steps. It can be loaded only once it is whole. */
export async function storeTimetable(db: Database, id: string, bytes: Uint8Array): Promise<void> {
  for (let part = Math.ceil(bytes.length / PART_BYTES) - 1; part >= 0; part--) {
    await db.query('INSERT INTO timetable_parts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
      id,
      part,
      bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES),
    ]);
  }
}

export async function loadTimetable(db: Database, id: string): Promise<Buffer | null> {
  const parts: Buffer[] = [];
  while (true) {
    const sql = 'SELECT bytes FROM timetable_parts WHERE timetable_id = $1 AND part = $2';
    const [row] = await db.query<{ bytes: Buffer }>(sql, [id, parts.length]);
    if (!row) return parts.length > 0 ? Buffer.concat(parts) : null;
    parts.push(row.bytes);
  }
}
