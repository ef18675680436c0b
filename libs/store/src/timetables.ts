import { serviceDayStart } from '@linepulse/model';
import type { Release, TimetableSummary } from '@linepulse/timetable';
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

/** Of two processes that add a release with one number, the first wins. */
export async function addRelease(db: Database, network: string, release: Release): Promise<void> {
  const { number, source, importedAtMs, startsAtMs, startsAfresh, timetable } = release;
  await db.query('INSERT INTO timetable_releases VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING', [
    network,
    number,
    timetable.id,
    source,
    new Date(importedAtMs),
    new Date(startsAtMs),
    startsAfresh,
    JSON.stringify(timetable),
  ]);
}

export function loadReleases(db: Database, network: string): Promise<Release[]> {
  return db.query<Release>(
    `SELECT number, source, starts_afresh AS "startsAfresh", summary AS timetable,
       (extract(epoch FROM imported_at) * 1000)::float8 AS "importedAtMs",
       (extract(epoch FROM starts_at) * 1000)::float8 AS "startsAtMs"
     FROM timetable_releases WHERE network = $1 ORDER BY number`,
    [network],
  );
}

/**
 * Notes the timetable of some days. It must have been stored.
 *
 * @param importedDates only these lose a timetable that an earlier import gave them
 */
export async function noteImportedDays(
  db: Database,
  network: string,
  timetable: TimetableSummary,
  dates: string[],
  importedDates: string[],
): Promise<void> {
  await db.query(
    `INSERT INTO imported_timetable_days AS day SELECT $1, unnest($2::date[]), $3, $4
     ON CONFLICT (network, service_date) DO UPDATE SET timetable_id = excluded.timetable_id, summary = excluded.summary
       WHERE day.service_date = ANY ($5::date[])`,
    [network, dates, timetable.id, JSON.stringify(timetable), importedDates],
  );
}

/**
 * The releases that history is judged by: those of imported days, and then the network's own, each of which
 * overrules them from its start. Live work goes by `loadReleases`, and so never meets an imported one.
 */
export async function loadReleasesOfHistory(db: Database, network: string): Promise<Release[]> {
  const changes = await db.query<{ date: string; timetable: TimetableSummary }>(
    `SELECT to_char(service_date, 'YYYYMMDD') AS date, summary AS timetable FROM (
       SELECT *, lag(timetable_id) OVER (ORDER BY service_date) AS previous FROM imported_timetable_days WHERE network = $1
     ) days WHERE previous IS DISTINCT FROM timetable_id ORDER BY service_date`,
    [network],
  );
  const imported = changes.map(({ date, timetable }, index): Release => {
    const startsAtMs = serviceDayStart(date, timetable.timeZone) * 1000;
    const number = index - changes.length;
    return { number, timetable, source: null, importedAtMs: startsAtMs, startsAtMs, startsAfresh: false };
  });
  return [...imported, ...(await loadReleases(db, network))];
}

/** Also deletes their timetables, unless another release has the same one. */
export async function deleteReleasesBefore(db: Database, network: string, number: number): Promise<void> {
  await db.transaction(async (query) => {
    const deleted = await query<{ id: string }>(
      'DELETE FROM timetable_releases WHERE network = $1 AND number < $2 RETURNING timetable_id AS id',
      [network, number],
    );
    await query(
      `DELETE FROM timetable_parts
       WHERE timetable_id = ANY ($1) AND timetable_id NOT IN (
         SELECT timetable_id FROM timetable_releases UNION SELECT timetable_id FROM imported_timetable_days
       )`,
      [deleted.map(({ id }) => id)],
    );
  });
}
