import type { DelayWindow } from '@linepulse/api/answers';
import { secondsOf } from '../format/time.ts';

/** A day is an hour longer or shorter when the clocks change, so steps are not all alike. */
const STEPS_IN_A_GAP = 1.5;

export interface TrendPoint {
  /** The middle of its step. */
  time: number;
  /** Missing in a gap. */
  window?: DelayWindow;
}

/** One point for each window, and an empty one wherever windows are missing, so that no line is drawn across. */
export function trendPoints(windows: readonly DelayWindow[], stepSeconds: number): TrendPoint[] {
  return windows.flatMap((window, index) => {
    const time = secondsOf(window.start) + stepSeconds / 2;
    const next = windows[index + 1];
    const endsRun = next && secondsOf(next.start) - secondsOf(window.start) > STEPS_IN_A_GAP * stepSeconds;
    return endsRun ? [{ time, window }, { time: time + stepSeconds }] : [{ time, window }];
  });
}
