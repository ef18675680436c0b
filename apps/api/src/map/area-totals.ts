import { getOrCreate, range } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { floorTo, MINUTE } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import { AreaMinutes, type AreaSums, addSums, areasOf } from '@linepulse/statistics/positions';
import { LRUCache } from 'lru-cache';

const BLOCK_SECONDS = 10 * MINUTE;
const MAX_REMEMBERED_SUMS = 400_000;

export interface SpanTotals {
  /** Null until there is data. */
  span: { from: number; asOf: number } | null;
  sums: AreaSums;
}

/** Adds up the minutes of a span. Blocks of minutes are remembered until one changes, so little is read twice. */
export class AreaTotals {
  readonly #blocks = new LRUCache<string, AreaSums>({
    maxSize: MAX_REMEMBERED_SUMS,
    sizeCalculation: (sums) => sums.size + 10,
  });

  constructor(private readonly runtime: Runtime) {}

  /** For the whole minutes that end with the latest data. */
  async over(network: NetworkConfig, spanSeconds: number): Promise<SpanTotals> {
    const { version } = areasOf(network);
    const stored = new AreaMinutes(this.runtime.broker, network.id, version);
    const sums: AreaSums = new Map();
    const asOf = await stored.latestTime();
    if (asOf === null) return { span: null, sums };

    const from = floorTo(asOf, MINUTE) + MINUTE - spanSeconds;
    const minutes = range(spanSeconds / MINUTE).map((index) => from + index * MINUTE);
    const revisions = await stored.revisions(minutes);
    const blocks = new Map<number, { minute: number; revision: number }[]>();
    for (const [index, minute] of minutes.entries()) {
      const revision = revisions[index];
      if (revision) getOrCreate(blocks, floorTo(minute, BLOCK_SECONDS), () => []).push({ minute, revision });
    }
    for (const block of blocks.values()) {
      const key = JSON.stringify([network.id, version, block]);
      const total = this.#blocks.get(key) ?? (await stored.total(block.map(({ minute }) => minute)));
      this.#blocks.set(key, total);
      addSums(sums, total);
    }
    return { span: { from, asOf }, sums };
  }
}
