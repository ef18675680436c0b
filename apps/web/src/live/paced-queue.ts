const LEAST_IN_A_FRAME = 200;
/** A longer backlog is worked off in larger shares, so that a slow machine still keeps up. */
const SHARE_IN_A_FRAME = 1 / 25;

/** Spreads a burst over several frames, in order. A feed's snapshot comes as thousands of messages at once. */
export class PacedQueue<Item> {
  readonly #waiting: Item[] = [];
  #frame: number | null = null;

  constructor(private readonly handle: (item: Item) => void) {}

  push(items: readonly Item[]): void {
    this.#waiting.push(...items);
    // A hidden page gets no frames.
    if (document.hidden) this.flush();
    else this.#frame ??= requestAnimationFrame(this.#onFrame);
  }

  flush(count = this.#waiting.length): void {
    for (const item of this.#waiting.splice(0, count)) this.handle(item);
  }

  readonly #onFrame = () => {
    this.#frame = null;
    this.flush(Math.max(LEAST_IN_A_FRAME, Math.ceil(this.#waiting.length * SHARE_IN_A_FRAME)));
    if (this.#waiting.length > 0) this.#frame = requestAnimationFrame(this.#onFrame);
  };
}
