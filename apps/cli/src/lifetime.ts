import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@linepulse/base';

// Work that is cut short is done again by another process, so a stop need not wait for a service that is down.
const STOP_LIMIT_MS = 20_000;

/** What a command has started, to be stopped in the opposite order however the command ends. */
export class Lifetime {
  readonly #stops: (() => unknown)[] = [];
  /** Resolves at the first SIGINT, SIGTERM or SIGHUP. */
  readonly interrupted: Promise<void>;

  private constructor(readonly signal: AbortSignal) {
    this.interrupted = new Promise((resolve) => signal.addEventListener('abort', () => resolve()));
  }

  static async run(work: (lifetime: Lifetime) => Promise<void>): Promise<void> {
    const interruption = new AbortController();
    // npm passes on the SIGINT that the terminal has already sent, so a second signal cannot mean "hurry".
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());
    try {
      await new Lifetime(interruption.signal).#live(work);
    } catch (error) {
      const wasInterrupted = interruption.signal.aborted && error instanceof Error && error.name === 'AbortError';
      throw wasInterrupted ? new InputError('interrupted', 'Stopped before the end.') : error;
    }
  }

  /** Runs a part of the command whose own things stop when that part ends. */
  within(work: (lifetime: Lifetime) => Promise<void>): Promise<void> {
    const part = new Lifetime(this.signal).#live(work);
    this.onEnd(() => part);
    return part;
  }

  onEnd(stop: () => unknown): void {
    this.#stops.push(stop);
  }

  /** Keeps something running until the end. */
  keep<Started extends { stop(): unknown }>(starting: Promise<Started>): Promise<Started> {
    this.onEnd(async () => (await starting).stop());
    return starting;
  }

  async #live(work: (lifetime: Lifetime) => Promise<void>): Promise<void> {
    try {
      await work(this);
    } finally {
      // Something that was starting at the interruption may still add its stop.
      for (let stop = this.#stops.pop(); stop; stop = this.#stops.pop()) {
        await Promise.race([Promise.allSettled([Promise.resolve().then(stop)]), sleep(STOP_LIMIT_MS)]);
      }
    }
  }
}
