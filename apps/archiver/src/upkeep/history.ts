import type { RetentionConfig } from '@linepulse/config';
import { DAY } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import { dropExpiredPositions, dropOldestPositions } from '@linepulse/statistics/positions';
import { deleteQuality } from '@linepulse/statistics/quality';
import { deleteObservedDay } from '@linepulse/statistics/visits';
import { deleteSpans } from '@linepulse/statistics/windows';
import { type Database, tableBytes } from '@linepulse/store';
import type { Detail } from './disk-cap.ts';

interface Kind {
  retention: keyof RetentionConfig;
  /** Deletes a bounded amount of the oldest that was written before a time, and says whether there was any. */
  deleteSome(db: Database, writtenBeforeMs: number): Promise<boolean>;
}

const WINDOWS: Kind = {
  retention: 'windowsSeconds',
  deleteSome: (db, beforeMs) => deleteSpans(db, 'window', beforeMs),
};
const HOURS: Kind = { retention: 'hourlySeconds', deleteSome: (db, beforeMs) => deleteSpans(db, 'hour', beforeMs) };
const QUALITY: Kind = { retention: 'hourlySeconds', deleteSome: deleteQuality };
const POSITIONS: Kind = {
  retention: 'positionsSeconds',
  deleteSome: async (db, beforeMs) => (await dropExpiredPositions(db, beforeMs)) > 0,
};
const VISITS: Kind = { retention: 'visitsSeconds', deleteSome: deleteObservedDay };

/** Takes one step of retention for each kind of stored history, and says whether any had something to delete. */
export async function expireSome({ db, config, clock }: Runtime): Promise<boolean> {
  let hasDeleted = false;
  for (const { retention, deleteSome } of [POSITIONS, WINDOWS, HOURS, QUALITY, VISITS]) {
    if (await deleteSome(db, clock() - config.retention[retention] * 1000)) hasDeleted = true;
  }
  return hasDeleted;
}

// The cap never takes rows as new as this.
const SPARED_SECONDS = 2 * DAY;

/** Gives the detail in an embedded database that the disk cap may drop. */
export function detailInDatabase({ db, clock, embedded }: Runtime): () => Promise<Detail[]> {
  // A table does not shrink when rows go, so more go only when it has had to grow again.
  const bytesAtLastDrop = new Map<string, number>();
  async function rowsOf(table: string, { deleteSome }: Kind, words: string): Promise<Detail> {
    const bytes = await tableBytes(db, table);
    async function dropOldest() {
      if (bytes <= (bytesAtLastDrop.get(table) ?? 0)) return null;
      bytesAtLastDrop.set(table, bytes);
      return (await deleteSome(db, clock() - SPARED_SECONDS * 1000)) ? words : null;
    }
    return { bytes, dropOldest };
  }
  return async () => {
    if (!embedded?.database) return [];
    const dropOldest = async () => ((await dropOldestPositions(db, clock())) ? 'the oldest hour of positions' : null);
    return [
      { bytes: await tableBytes(db, 'settled_positions'), dropOldest },
      await rowsOf('window_cells', WINDOWS, 'the oldest windows; their roll-ups stay'),
      await rowsOf('observed_trips', VISITS, 'the oldest day of stop visits'),
    ];
  };
}
