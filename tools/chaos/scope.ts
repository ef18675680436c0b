import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** What a run has started, to be stopped in the opposite order. */
export class Scope {
  static readonly #open: Scope[] = [];
  readonly #stops: (() => unknown)[] = [];

  static async run<Result>(work: (scope: Scope) => Promise<Result>): Promise<Result> {
    const scope = new Scope();
    Scope.#open.push(scope);
    return work(scope).finally(() => scope.#end());
  }

  /** Has Ctrl-C stop whatever is running, and then the process. */
  static endOnInterrupt(): void {
    let ending: Promise<never> | undefined;
    const endAll = async () => {
      for (const scope of Scope.#open.toReversed()) await scope.#end();
      return process.exit(1);
    };
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => (ending ??= endAll()));
  }

  onEnd(stop: () => unknown): void {
    this.#stops.push(stop);
  }

  keep<Started extends { stop(): unknown } | { close(): unknown }>(started: Started): Started {
    this.onEnd(() => ('stop' in started ? started.stop() : started.close()));
    return started;
  }

  folder(): string {
    const folder = mkdtempSync(join(tmpdir(), 'linepulse-chaos-'));
    this.onEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
    return folder;
  }

  async #end(): Promise<void> {
    for (let stop = this.#stops.pop(); stop; stop = this.#stops.pop()) await stop();
  }
}
