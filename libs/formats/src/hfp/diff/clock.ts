import type { Records } from '@linepulse/base';
import { floorTo, HOUR, MINUTE, toSeconds } from '@linepulse/model';

export const SNAPSHOT_SECONDS = 15;
/** A snapshot waits this long for messages that are on their way. */
export const CUT_AFTER_SECONDS = 5;
const STALE_SECONDS = 10 * MINUTE;
/** With no vehicle on time for this long, it is the feed that lags, as a recording played into a broker does. */
const ALL_STALE_SECONDS = MINUTE;
const AHEAD_SECONDS = MINUTE;
/** The lead of a feed's clocks is judged anew after each such span of receipt. */
const LEAD_SPAN_SECONDS = 5;

/** The time of the first snapshot that an instant counts in. */
export const snapshotOf = (timeMs: number): number => Math.ceil(timeMs / 1000 / SNAPSHOT_SECONDS) * SNAPSHOT_SECONDS;

/** In a feed that lags, receipt cannot expose a clock that ran ahead, so a long step back is taken as its mending. */
export const isNewer = (timeMs: number, lastMs: number, isLagging: boolean): boolean =>
  timeMs > lastMs || (isLagging && lastMs - timeMs > HOUR * 1000);

const SPAN_COUNTERS = ['spanStart', 'spanMessages', 'spanLeading', 'spanLeadSum'] as const;
const newSpan = (spanStart: number) => ({ spanStart, spanMessages: 0, spanLeading: 0, spanLeadSum: 0 });

/** An HFP feed's time. Only receipt moves it, so no vehicle's clock can hurry or hold back a snapshot. */
export class FeedTime {
  /** The latest time of receipt. */
  now: number;
  #onTimeAt: number;
  /** By how many seconds most messages of the last span led; 0 if they did not. */
  #lead: number;
  #span: Record<(typeof SPAN_COUNTERS)[number], number>;

  constructor(private readonly counters: Records<number>) {
    this.now = counters.get('receivedAt') ?? 0;
    this.#onTimeAt = counters.get('onTimeAt') ?? 0;
    this.#lead = counters.get('lead') ?? 0;
    this.#span = newSpan(0);
    for (const name of SPAN_COUNTERS) this.#span[name] = counters.get(name) ?? 0;
  }

  /** The first snapshot that has not been cut. */
  get nextSnapshot(): number {
    return floorTo(this.now - CUT_AFTER_SECONDS, SNAPSHOT_SECONDS) + SNAPSHOT_SECONDS;
  }

  /** What to add to a vehicle's time to place it among the snapshots, or null if its message is to be left out. */
  lagMsOf(timeMs: number): number | null {
    const lagMs = this.now * 1000 - timeMs;
    const lead = toSeconds(timeMs) - this.now;
    this.#countLead(lead);
    const leadsWithFeed = this.#lead > 0 && lead > AHEAD_SECONDS / 2 && Math.abs(lead - this.#lead) <= AHEAD_SECONDS;
    if (lead > AHEAD_SECONDS && !leadsWithFeed) return null;
    if (lagMs > STALE_SECONDS * 1000) return this.now - this.#onTimeAt > ALL_STALE_SECONDS ? lagMs : null;
    this.#onTimeAt = this.now;
    return leadsWithFeed ? lagMs : 0;
  }

  /** Whether a time was taken from clocks that led, and have been set right since. */
  isFromMendedLead(time: number): boolean {
    return this.#lead === 0 && time > this.now + AHEAD_SECONDS;
  }

  /** Clocks near the limit fall on both sides of it, so half of it counts as a lead. */
  #countLead(lead: number): void {
    const start = floorTo(this.now, LEAD_SPAN_SECONDS);
    const { spanStart, spanMessages, spanLeading, spanLeadSum } = this.#span;
    if (start !== spanStart) {
      this.#lead = 2 * spanLeading > spanMessages ? Math.round(spanLeadSum / spanLeading) : 0;
      this.#span = newSpan(start);
    }
    this.#span.spanMessages++;
    if (lead <= AHEAD_SECONDS / 2) return;
    this.#span.spanLeading++;
    this.#span.spanLeadSum += lead;
  }

  save(): void {
    this.counters.set('receivedAt', this.now);
    this.counters.set('onTimeAt', this.#onTimeAt);
    this.counters.set('lead', this.#lead);
    for (const name of SPAN_COUNTERS) this.counters.set(name, this.#span[name]);
  }
}
