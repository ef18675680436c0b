import { setImmediate } from 'node:timers/promises';

/** A busy feed may never pause, and a stop must not wait for that. */
const MAX_ITERATIONS_TO_FINISH = 100;

/**
 * Waking for each message costs more than reading it. So the first after a lull is held up, and those behind it gather
 * in the socket and are read together. It never waits while there is more to read.
 */
export class Bursts {
  #heard = 0;
  #isLull = true;
  #isFinishing = false;
  #endHold: (() => void) | undefined;

  constructor(private readonly gatherMs: number) {}

  /** For an MQTT client's `handleMessage`. */
  readonly handle = (_packet: unknown, next: () => void): void => {
    this.#heard++;
    if (this.#isLull && !this.#isFinishing) this.#hold(next);
    else next();
  };

  /** Lets through what has gathered, and holds up nothing more. */
  async finish(): Promise<void> {
    this.#isFinishing = true;
    this.#endHold?.();
    await this.#untilLull(MAX_ITERATIONS_TO_FINISH);
  }

  #hold(next: () => void): void {
    this.#isLull = false;
    this.#endHold = () => {
      this.#endHold = undefined;
      clearTimeout(timer);
      next();
    };
    const timer = setTimeout(async () => {
      this.#endHold?.();
      await this.#untilLull(Number.POSITIVE_INFINITY);
      this.#isLull = true;
    }, this.gatherMs);
  }

  /** Between two iterations, the event loop reads whatever has come. */
  async #untilLull(maxIterations: number): Promise<void> {
    await setImmediate();
    for (let count = 0; count < maxIterations; count++) {
      const before = this.#heard;
      await setImmediate();
      if (this.#heard === before) return;
    }
  }
}
