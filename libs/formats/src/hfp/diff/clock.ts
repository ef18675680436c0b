import type { Records } from '@linepulse/base';
import { floorTo, HOUR, MINUTE } from '@linepulse/model';

export const SNAPSHOT_SECONDS = 15;
/** A snapshot waits this long for messages that are on their way. */
export const CUT_AFTER_SECONDS = 5;
const STALE_SECONDS = 10 * MINUTE;
/** With no vehicle on time for this long, it is the feed that lags, as a recording played into a broker does. */
const ALL_STALE_SECONDS = MINUTE;

/** The time of the first snapshot that an instant counts in. */
export const snapshotOf = (timeMs: number): number => Math.ceil(timeMs / 1000 / SNAPSHOT_SECONDS) * SNAPSHOT_SECONDS;

/** In a feed that lags, receipt cannot expose a clock that ran ahead, so a long step back is taken as its mending. */
export const isNewer = (timeMs: number, lastMs: number, isLagging: boolean): boolean =>
  timeMs > lastMs || (isLagging && lastMs - timeMs > HOUR * 1000);

/** An HFP feed's time. Only receipt moves it, so no vehicle's clock can hurry or hold back a snapshot. */
export class FeedTime {
  /** The latest time of receipt. */
  now: number;
  #onTimeAt: number;

  constructor(private readonly counters: Records<number>) {
    this.now = counters.get('receivedAt') ?? 0;
    this.#onTimeAt = counters.get('onTimeAt') ?? 0;
  }

  /** The first snapshot that has not been cut. */
  get nextSnapshot(): number {
    return floorTo(this.now - CUT_AFTER_SECONDS, SNAPSHOT_SECONDS) + SNAPSHOT_SECONDS;
  }

  /** What to add to a vehicle's time to place it among the snapshots, or null if its message is to be left out. */
  lagMsOf(timeMs: number): number | null {
    const lagMs = this.now * 1000 - timeMs;
    if (lagMs > STALE_SECONDS * 1000) return this.now - this.#onTimeAt > ALL_STALE_SECONDS ? lagMs : null;
    this.#onTimeAt = this.now;
    return 0;
  }

  save(): void {
    this.counters.set('receivedAt', this.now);
    this.counters.set('onTimeAt', this.#onTimeAt);
  }
}
