import type { Listening } from '@linepulse/pipeline';

/** A dead connection is noticed within this time, so a quiet one is known to have worked until that long ago. */
const UNNOTICED_MS = 15_000;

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

  get hasEnded(): boolean {
    return this.#ended.length > 0;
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
      this.#end(topic, nowMs);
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
    const open = [...this.#open.values()].map((stretch) => ({ ...stretch, untilMs: this.#soundUntilMs(nowMs) }));
    const stored = [...this.#ended, ...open]
      .map((stretch) => ({ ...stretch, untilMs: Math.min(stretch.untilMs, storedUntilMs) }))
      .filter(({ sinceMs, untilMs }) => sinceMs <= untilMs);
    this.#ended = this.#ended.filter(({ untilMs }) => untilMs > storedUntilMs);
    return stored;
  }

  #soundUntilMs(nowMs: number): number {
    return Math.max(this.#heardAtMs, nowMs - UNNOTICED_MS);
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
