import { compressedJson } from '@linepulse/codecs';
import { type Commit, readTogether } from '@linepulse/engine';
import { HOUR, MINUTE } from '@linepulse/model';
import type { Broker, NetworkKeys } from '@linepulse/pipeline';
import { type AreaMinute, type AreaSums, addSums } from './core/area-speeds.ts';

export const LONGEST_AREA_SPAN_SECONDS = 6 * HOUR;
const KEEP_SECONDS = LONGEST_AREA_SPAN_SECONDS + 10 * MINUTE;

const codec = compressedJson<AreaMinute['sums']>();

/** List: what each shard has added to a minute. */
const minuteKey = (keys: NetworkKeys, version: string, minute: number) => keys.named(`areas:${version}:${minute}`);
/** Sorted set, for its atomic maximum: the time of the newest position that has been added. */
const latestKey = (keys: NetworkKeys, version: string) => keys.named(`areas:${version}:latest`);

export function appendAreaMinute(commit: Commit, keys: NetworkKeys, { version, minute, latest, sums }: AreaMinute) {
  const [list, mark] = [minuteKey(keys, version, minute), latestKey(keys, version)];
  commit.add('RPUSH', list, codec.encode(sums)).add('EXPIRE', list, KEEP_SECONDS);
  commit.add('ZADD', mark, 'GT', latest, 'time').add('EXPIRE', mark, KEEP_SECONDS);
}

/** The minutes that have been summed for one network and one version of its areas. */
export class AreaMinutes {
  readonly #keys: NetworkKeys;

  constructor(
    private readonly broker: Broker,
    network: string,
    private readonly version: string,
  ) {
    this.#keys = broker.keys(network);
  }

  async latestTime(): Promise<number | null> {
    const time = await this.broker.redis.zscore(latestKey(this.#keys, this.version), 'time');
    return time === null ? null : Number(time);
  }

  /** A number for each minute, which changes when its sums do. */
  revisions(minutes: number[]): Promise<number[]> {
    return readTogether(this.broker.redis, (reads) => {
      for (const minute of minutes) reads.llen(minuteKey(this.#keys, this.version, minute));
    });
  }

  async total(minutes: number[]): Promise<AreaSums> {
    const totals: AreaSums = new Map();
    for (const minute of minutes) {
      const parts = await this.broker.redis.lrangeBuffer(minuteKey(this.#keys, this.version, minute), 0, -1);
      for (const part of parts) addSums(totals, codec.decode(part));
    }
    return totals;
  }
}
