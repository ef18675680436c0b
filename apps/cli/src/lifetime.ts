import { setTimeout as sleep } from 'node:timers/promises';

// Work that is cut short is done again by another process, so a stop need not wait for a service that is down.
const STOP_LIMIT_MS = 20_000;

/** What a command has started, to be stopped in the opposite order however the command ends. */
export class Lifetime {
  readonly #stops: (() => unknown)[] = [];
  readonly #interruption = new AbortController();
  readonly signal = this.#interruption.signal;
  /** Resolves at the first SIGINT, SIGTERM or SIGHUP. */
  readonly interrupted = new Promise<void>((resolve) => this.signal.addEventListener('abort', () => resolve()));

  static async run(work: (lifetime: Lifetime) => Promise<void>): Promise<void> {
    const lifetime = new Lifetime();
    // npm passes on the SIGINT that the terminal has already sent, so a second signal cannot mean "hurry".
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => lifetime.#interruption.abort());
    try {
      await work(lifetime);
    } finally {
      for (const stop of lifetime.#stops.reverse()) {
        await Promise.race([Promise.allSettled([stop()]), sleep(STOP_LIMIT_MS)]);
      }
    }
  }

  onEnd(stop: () => unknown): void {
    this.#stops.push(stop);
  }

  /** Keeps something running until the end. */
  async keep<Started extends { stop(): unknown }>(starting: Promise<Started>): Promise<Started> {
    const started = await starting;
    this.onEnd(() => started.stop());
    return started;
  }
}
