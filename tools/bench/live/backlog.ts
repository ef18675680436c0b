import { MINUTE } from '@linepulse/model';
import { type Broker, type FeedRef, Offsets, outboxOf, readDifferStatus } from '@linepulse/pipeline';
import type { Figure } from '../harness/report.ts';

/** How many messages the differ has given an outcome. */
export async function diffedMessages(broker: Broker, ref: FeedRef): Promise<number> {
  const { outcomes } = await readDifferStatus(broker, ref);
  return outcomes.reduce((sum, { entity, count }) => sum + (entity === 'vehicle' ? count : 0), 0);
}

/** What has been published and is not yet in the database, in seconds of traffic, beyond the minute for which positions gather. */
export async function backlogSeconds(broker: Broker, ref: FeedRef, published: number, rate: number): Promise<number> {
  const [diffed, offsets] = await Promise.all([diffedMessages(broker, ref), Offsets.read(broker, ref.network)]);
  // A stream's entries are named by the time at which they were added.
  const slowest = offsets.shardsWithWork.length > 0 ? offsets.readByAllShards : null;
  const shardsMs = slowest === null ? 0 : Date.now() - Number.parseInt(slowest, 10);
  const positions = (await outboxOf(broker, ref.network).list()).filter(({ kind }) => kind === 'positions');
  const overdueMs = Math.max(0, ...positions.map(({ openedAtMs }) => Date.now() - openedAtMs - MINUTE * 1000));
  return Math.max(0, published - diffed) / rate + (shardsMs + overdueMs) / 1000;
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Rows wait for a bulk write, so a backlog that does not grow still swings by some seconds. */
export function backlogFigures(samples: number[]): Figure[] {
  const third = Math.ceil(samples.length / 3);
  const growth = mean(samples.slice(-third)) - mean(samples.slice(0, third));
  return [
    { what: 'Growth of the backlog, first third to last', value: growth, unit: 's', target: { below: 2 } },
    { what: '  mean backlog from broker to database', value: mean(samples), unit: 's' },
  ];
}
