import { MINUTE } from '@linepulse/model';

/** Of the limit. The gap between the two keeps a line that hovers around the limit from sending a message each window. */
const RECOVERED_SHARE = 0.8;
/** One window is not enough, as a line's median jumps whenever one of its few trips begins or ends. */
const RECOVERED_WINDOWS = 2;
export const STOPPED_AFTER_SECONDS = 30 * MINUTE;

export interface ClosedWindow {
  start: number;
  seconds: number;
  /** The median delay of each line that had any, in seconds. */
  medians: Map<string, number>;
}

/** A line that is behind. */
export interface LineWatch {
  goodWindows: number;
  absentSeconds: number;
}

export interface LineChange {
  kind: 'behind' | 'recovered' | 'stopped';
  line: string;
  window: ClosedWindow;
}

export interface LineRules {
  limitSeconds: number;
  /** While a feed is out, a line that has no delays may be running all the same. */
  isEveryFeedHeard: boolean;
}

function changeOf(watches: Map<string, LineWatch>, line: string, window: ClosedWindow, rules: LineRules) {
  const [watch, median] = [watches.get(line), window.medians.get(line)];
  if (!watch) {
    if (median === undefined || median < rules.limitSeconds) return null;
    watches.set(line, { goodWindows: 0, absentSeconds: 0 });
    return 'behind';
  }
  if (median !== undefined) {
    watch.absentSeconds = 0;
    watch.goodWindows = median < rules.limitSeconds * RECOVERED_SHARE ? watch.goodWindows + 1 : 0;
  } else if (rules.isEveryFeedHeard) watch.absentSeconds += window.seconds;
  if (watch.goodWindows < RECOVERED_WINDOWS && watch.absentSeconds < STOPPED_AFTER_SECONDS) return null;
  watches.delete(line);
  return median === undefined ? 'stopped' : 'recovered';
}

/** Updates `watches` with some windows, oldest first. A change that a later one of them undoes is left out. */
export function watchLines(watches: Map<string, LineWatch>, windows: ClosedWindow[], rules: LineRules): LineChange[] {
  const changes = new Map<string, LineChange>();
  for (const window of windows) {
    for (const line of new Set([...watches.keys(), ...window.medians.keys()])) {
      const kind = changeOf(watches, line, window, rules);
      if (kind && !changes.delete(line)) changes.set(line, { kind, line, window });
    }
  }
  return [...changes.values()];
}
