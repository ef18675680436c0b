import type { Listening } from '@linepulse/pipeline';

/** A dead connection is noticed within this time, so a quiet one is known to have worked until that long ago. */
const UNNOTICED_MS = 15_000;

/** `awake` is called this often, so a much longer pause means that the process stood still. */
export const AWAKE_EVERY_MS = 250;
const STALL_MS = 1_000;
/** A connection that ended during a stall first gives what was waiting in its socket, and is found dead within this time. */
const DOUBT_MS = 2_000;

type Stretch = Omit<Listening, 'untilMs'>;

/** When one replica has listened to each topic without a break. */
export class Stretches {
  readonly #open = new Map<string, Stretch>();
  /** Until all that was heard in them has been stored. */
  #ended: Listening[] = [];
  #subscribed = new Set<string>();
  #after = 'not-listening';
  #heardAtMs = 0;
  #isDropping = false;
  #awakeAtMs = Number.POSITIVE_INFINITY;
  #stall = { sinceMs: 0, doubtedUntilMs: 0 };

  get hasEnded(): boolean {
    return this.#ended.length > 0;
  }

  awake(nowMs: number): void {
    if (nowMs - this.#awakeAtMs > STALL_MS)
      this.#stall = { sinceMs: this.#undoubtedUntilMs(nowMs), doubtedUntilMs: nowMs + DOUBT_MS };
    this.#awakeAtMs = nowMs;
  }

  subscribed(topics: readonly string[], nowMs: number): void {
    for (const topic of topics) this.#subscribed.add(topic);
    if (!this.#isDropping) this.#begin(nowMs);
  }

  /** Gives up all other topics. */
  keepOnly(topics: readonly string[], nowMs: number): void {
    for (const topic of this.#subscribed) {
      if (topics.includes(topic)) continue;
      this.#subscribed.delete(topic);
      this.#end(topic, this.#undoubtedUntilMs(nowMs));
    }
  }

  lost(nowMs: number): void {
    this.#interrupt('connection-lost', this.#soundUntilMs(nowMs));
    this.#subscribed.clear();
  }

  /** @param isKept false for a message that there was no room for */
  heard(nowMs: number, isKept: boolean): void {
    if (isKept) this.#heardAtMs = nowMs;
    if (isKept && this.#isDropping) this.#begin(nowMs);
    if (!isKept && !this.#isDropping) this.#interrupt('dropped-messages', this.#heardAtMs);
    this.#isDropping = !isKept;
  }

  /** What may be noted in a commit that leaves nothing unstored of what was received up to `storedUntilMs`. */
  take(storedUntilMs: number, nowMs: number): Listening[] {
    const open = [...this.#open.values()].map((stretch) => ({
      ...stretch,
      untilMs: this.#soundUntilMs(nowMs, stretch.sinceMs),
    }));
    const stored = [...this.#ended, ...open]
      .map((stretch) => ({ ...stretch, untilMs: Math.min(stretch.untilMs, storedUntilMs) }))
      .filter(({ sinceMs, untilMs }) => sinceMs <= untilMs);
    this.#ended = this.#ended.filter(({ untilMs }) => untilMs > storedUntilMs);
    return stored;
  }

  /** @param sinceMs a stretch that began after a stall is at least known to have begun */
  #soundUntilMs(nowMs: number, sinceMs = 0): number {
    return Math.min(Math.max(this.#heardAtMs, nowMs - UNNOTICED_MS), Math.max(this.#undoubtedUntilMs(nowMs), sinceMs));
  }

  /** What is heard on waking may have come at any time in the stall, and does not show that the connection outlasted it. */
  #undoubtedUntilMs(nowMs: number): number {
    if (this.#awakeAtMs < this.#stall.doubtedUntilMs) return this.#stall.sinceMs;
    return nowMs - this.#awakeAtMs > STALL_MS ? this.#awakeAtMs : nowMs;
  }

  #begin(sinceMs: number): void {
    for (const topic of this.#subscribed) {
      if (!this.#open.has(topic)) this.#open.set(topic, { topic, sinceMs, after: this.#after });
    }
    this.#after = 'not-listening';
  }

  #interrupt(code: string, untilMs: number): void {
    this.#after = code;
    for (const topic of this.#subscribed) this.#end(topic, untilMs);
  }

  #end(topic: string, untilMs: number): void {
    const stretch = this.#open.get(topic);
    if (stretch) this.#ended.push({ ...stretch, untilMs: Math.max(untilMs, stretch.sinceMs) });
    this.#open.delete(topic);
  }
}
