import { LEAST_FRESH_SECONDS } from '@linepulse/model';
import type { DifferState } from './state.ts';

const SILENT_UPDATES = 3;
/** Counters for the last gaps between snapshots, the newest first. Their median passes over one outage. */
const GAPS = ['gap', 'gap-2', 'gap-3'];

export function noteSnapshotTime({ counters }: DifferState, time: number): void {
  let gap: number | undefined = time - (counters.get('snapshot-time') ?? time);
  counters.set('snapshot-time', time);
  for (const name of GAPS) {
    if (!gap) return;
    const older = counters.get(name);
    counters.set(name, gap);
    gap = older;
  }
}

/** For how long after its last word a feed still counts as working. */
export function freshSecondsOf({ counters }: DifferState): number {
  const gaps = GAPS.flatMap((name) => counters.get(name) ?? []).sort((a, b) => a - b);
  return Math.max(LEAST_FRESH_SECONDS, SILENT_UPDATES * (gaps[(gaps.length - 1) >> 1] ?? 0));
}
