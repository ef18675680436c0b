import { every, type Running } from '@linepulse/engine';
import { type ChangeEntry, type Runtime, readChanges } from '@linepulse/pipeline';
import { NETWORKS } from './recording.ts';
import { sameRows, type Verdict } from './verdict.ts';

const READ_EVERY_MS = 2_000;

/** Every entry of each network's change stream. It reads along, since the stream keeps only some minutes. */
export class ChangeLog {
  readonly entries = new Map(NETWORKS.map((network): [string, ChangeEntry[]] => [network, []]));
  readonly #reading: Running;

  constructor(private readonly runtime: Runtime) {
    this.#reading = every(READ_EVERY_MS, 'Reading the changes', runtime.log, () => this.#readOn());
  }

  stop(): Promise<void> {
    return this.#reading.stop();
  }

  /** Each entry with its place in its feed. The order within one follows the shards, and means nothing. */
  async finish(): Promise<string[]> {
    await this.stop();
    await this.#readOn();
    const counts = new Map<string, number>();
    return [...this.entries].flatMap(([network, entries]) =>
      entries.map(({ feed, type, time, changes, departed, passages }) => {
        const name = `${network}/${feed}`;
        counts.set(name, (counts.get(name) ?? 0) + 1);
        const content = [...changes, ...departed, ...passages].map((part) => JSON.stringify(part));
        return `${name} #${String(counts.get(name)).padStart(5, '0')} ${type} at ${time}: ${content.sort()}`;
      }),
    );
  }

  judgeRepeats(): Verdict {
    const snapshots = [...this.entries].flatMap(([network, entries]) =>
      entries.filter(({ type }) => type === 'snapshot').map(({ feed, time }) => `${network}/${feed} at ${time}`),
    );
    return sameRows('each snapshot once', [...new Set(snapshots)], snapshots);
  }

  async #readOn(): Promise<void> {
    for (const [network, entries] of this.entries) {
      const next = () => readChanges(this.runtime.broker, network, entries.at(-1)?.id ?? null);
      for (let read = await next(); read.length > 0; read = await next()) entries.push(...read);
    }
  }
}
