import { compareText } from '@linepulse/base';
import { floorTo, MINUTE } from '@linepulse/model';
import type { Database } from '@linepulse/store';
import type { Position } from '../core/fix.ts';
import { type StoredFixes, unpackPositions } from '../core/packing.ts';

const PAGE_SECONDS = 10;

export interface PositionFilter {
  network: string;
  /** In seconds since the epoch. `to` is not included. */
  from: number;
  to: number;
  lines?: readonly string[] | undefined;
  vehicle?: string | undefined;
}

/**
 * Positions by time, feed and vehicle, a few seconds to a page. Each minute is read in a transaction of its own, and
 * pages may be empty, so a caller can always stop soon.
 */
export async function* readPositions(db: Database, filter: PositionFilter): AsyncGenerator<Position[]> {
  const { network, from, to } = filter;
  let minute = await firstMinuteFrom(db, network, floorTo(from, MINUTE));
  while (minute !== null && minute < to) {
    const rows = await db.query<StoredFixes>(
      `SELECT feed, vehicle, line, trip_key AS "tripKey", fixes, fix_bytes AS "fixBytes" FROM settled_positions
       WHERE network = $1 AND minute = to_timestamp($2)
         AND ($3::text[] IS NULL OR line = ANY ($3)) AND ($4::text IS NULL OR vehicle = $4)`,
      [network, minute, filter.lines, filter.vehicle],
    );
    rows.sort((a, b) => compareText(a.feed, b.feed) || compareText(a.vehicle, b.vehicle));
    const end = Math.min(to, minute + MINUTE);
    for (let start = Math.max(from, minute); start < end; start += PAGE_SECONDS) {
      yield unpackPositions(rows, minute, start, Math.min(end, start + PAGE_SECONDS));
    }
    minute = await firstMinuteFrom(db, network, minute + MINUTE);
  }
}

export async function firstMinuteFrom(db: Database, network: string, time: number): Promise<number | null> {
  const [row] = await db.query<{ minute: number | null }>(
    `SELECT extract(epoch FROM min(minute))::float8 AS minute FROM settled_positions
     WHERE network = $1 AND minute >= to_timestamp($2)`,
    [network, time],
  );
  return row?.minute ?? null;
}

/** From the time of a network's first stored position to just after its last, or null if it has none. */
export async function storedPositionRange(db: Database, network: string): Promise<{ from: number; to: number } | null> {
  const edge = (pick: 'min' | 'max') => `
    SELECT extract(epoch FROM ${pick}(time))::float8 FROM positions
    WHERE network = $1 AND minute = (SELECT ${pick}(minute) FROM settled_positions WHERE network = $1)`;
  const sql = `SELECT (${edge('min')}) AS first, (${edge('max')}) AS last`;
  const [row] = await db.query<{ first: number | null; last: number }>(sql, [network]);
  return row && row.first !== null ? { from: row.first, to: row.last + 1 } : null;
}
