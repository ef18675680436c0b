import { MINUTE } from '@linepulse/model';

/**
 * What time it is for the data. A recording may be years old, and a browser's clock may be wrong, so this counts on
 * from the newest snapshot.
 */
export class DataClock {
  /** The time of the newest snapshot, in seconds. */
  latest: number | null = null;
  /** When the server received it, by `performance.now`. */
  receivedAtMs = 0;

  /** @param isRecorded a recording keeps its own pace and has an end, so its clock only moves with its snapshots */
  constructor(private readonly isRecorded = false) {}

  /** @param ageSeconds how long ago the server received it */
  observe(time: number, ageSeconds: number, nowMs: number): void {
    const receivedAtMs = nowMs - ageSeconds * 1000;
    if (this.latest === null || time > this.latest) {
      this.latest = time;
      this.receivedAtMs = receivedAtMs;
    } else if (time === this.latest) {
      this.receivedAtMs = Math.min(this.receivedAtMs, receivedAtMs);
    }
  }

  /** In seconds. It runs on while no data comes, so that what is on show grows old. */
  now(nowMs: number): number {
    return (this.latest ?? 0) + (this.isRecorded ? 0 : (nowMs - this.receivedAtMs) / 1000);
  }
}

/** Older data is not live. It is wide enough for a slow publisher, and for a browser whose clock is a little off. */
export const LONGEST_LAG_SECONDS = 5 * MINUTE;

/** By the browser's clock. */
export const lagOf = (time: number | null): number => (time === null ? 0 : Date.now() / 1000 - time);
