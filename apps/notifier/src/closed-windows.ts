import { MINUTE, toSeconds } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import { listPendingWindows, loadWindows, rowsOf } from '@linepulse/statistics/windows';
import type { ClosedWindow } from './core/lines.ts';

/** What ended longer ago is history, such as an import or a rebuild stores, and is not reported. */
const RECENT_SECONDS = 30 * MINUTE;

/** The recent windows from a time on that have ended and are stored for every feed, oldest first. */
export async function closedWindows(runtime: Runtime, network: string, since: number): Promise<ClosedWindow[]> {
  const seconds = runtime.config.pipeline.windowSeconds;
  const latestStart = toSeconds(runtime.clock()) - seconds;
  const from = Math.max(since, latestStart - RECENT_SECONDS);
  if (from > latestStart) return [];
  // Redis comes first: a window leaves it only after the database has it.
  const pending = await listPendingWindows(runtime.broker, network);
  const unstored = pending.filter(({ start, isStored }) => start >= from && !isStored);
  const to = Math.min(latestStart + 1, ...unstored.map(({ start }) => start));
  const stored = await loadWindows(runtime.db, { network, dimension: 'line', from, to });
  return [...new Set(stored.map(({ start }) => start))].map((start) => {
    const rows = rowsOf(stored.filter((window) => window.start === start));
    return { start, seconds, medians: new Map(rows.map(({ id, p50 }) => [id, p50])) };
  });
}
