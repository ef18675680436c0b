import type { Clock } from '@linepulse/model';
import { timetableIn } from '@linepulse/pipeline';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';
import { LRUCache } from 'lru-cache';
import type { HistorySource } from './history.ts';

/** A day's own timetable, and those that its trips may still be matched to. */
const MAX_LOADED = 4;

/** History from the database alone, for a command that has no Redis. */
export function readerOf(db: Database, clock: Clock, dataDir: string): HistorySource {
  const loaded = new LRUCache<string, Timetable>({ max: MAX_LOADED, fetchMethod: (id) => timetableIn(db, id) });
  return { db, clock, dataDir, timetables: { get: (id) => loaded.forceFetch(id) } };
}
