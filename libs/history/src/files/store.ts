import type { Database, FileStore } from '@linepulse/store';

/**
 * Where the Parquet files of closed days are kept for every machine. A path has slashes, and always holds the same
 * bytes. What `get` gives is checked, so it need not be whole.
 */
export type DayFileStore = Pick<FileStore, 'get' | 'list' | 'delete'> & {
  put(path: string, bytes: Buffer): Promise<void>;
};

const PIECE_BYTES = 512 * 1024;

export const filesInDatabase = (db: Database): DayFileStore => ({
  async put(path, bytes) {
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      await db.query(
        'INSERT INTO file_pieces VALUES ($1, $2, $3) ON CONFLICT (path, number) DO UPDATE SET bytes = excluded.bytes',
        [path, start / PIECE_BYTES, bytes.subarray(start, start + PIECE_BYTES)],
      );
    }
  },
  async get(path) {
    const pieces: Buffer[] = [];
    for (;;) {
      const sql = 'SELECT bytes FROM file_pieces WHERE path = $1 AND number = $2';
      const [piece] = await db.query<{ bytes: Buffer }>(sql, [path, pieces.length]);
      if (!piece) return pieces.length > 0 ? Buffer.concat(pieces) : null;
      pieces.push(piece.bytes);
    }
  },
  async list(prefix) {
    const sql = 'SELECT DISTINCT path FROM file_pieces WHERE starts_with(path, $1)';
    return (await db.query<{ path: string }>(sql, [prefix])).map(({ path }) => path);
  },
  async delete(path) {
    await db.query('DELETE FROM file_pieces WHERE path = $1', [path]);
  },
});
