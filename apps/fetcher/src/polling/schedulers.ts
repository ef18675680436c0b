import type { Config } from '@linepulse/config';
import { Commit } from '@linepulse/engine';
import { type Broker, type FeedRef, OFFSET, type Runtime } from '@linepulse/pipeline';
import type { JobSchedulerJson, Queue } from 'bullmq';
import { startDelayMs, tickMs } from './poll-state.ts';

const OVERDUE_AFTER_MS = 3_000;

const TICK_OPTIONS = {
  // Otherwise every poll would join the trace of the one before.
  telemetry: { omitContext: true },
  // Of real polls alone: a quarter of an hour for 18 feeds.
  removeOnComplete: 1_000,
  removeOnFail: 200,
};

export const nameOf = ({ network, feed }: FeedRef): string => `${network}/${feed}`;

export const polledFeedsOf = (config: Config) =>
  config.networks.flatMap(({ id: network, feeds }) =>
    feeds.filter((feed) => feed.kind === 'http').map((feed) => ({ ref: { network, feed: feed.id }, feed })),
  );

/** Leaves one ticking scheduler for each HTTP feed of the config, and no other. Sound ones are not touched. */
export async function reconcileSchedulers({ broker, config }: Runtime): Promise<void> {
  const queue = broker.queue('poll');
  const wanted = new Map(polledFeedsOf(config).map((polled) => [nameOf(polled.ref), polled]));
  const unsound: string[] = [];
  // One that another fetcher is removing at this moment is listed as undefined.
  for (const scheduler of (await queue.getJobSchedulers()).filter(Boolean)) {
    const { key, every, template } = scheduler;
    const feed = wanted.get(key)?.feed;
    if (!feed && template) await forgetIfNeverRead(broker, template.data);
    const keepsPolls = template?.opts?.removeOnComplete === TICK_OPTIONS.removeOnComplete;
    if (feed && keepsPolls && every === tickMs(feed.intervalSeconds) && (await isTicking(queue, scheduler)))
      wanted.delete(key);
    else unsound.push(key);
  }
  await Promise.all(unsound.map((key) => queue.removeJobScheduler(key)));
  await Promise.all(
    [...wanted].map(([id, { ref, feed }], index) => {
      const startDate = Date.now() + startDelayMs(index, wanted.size, feed.intervalSeconds);
      const schedule = { every: tickMs(feed.intervalSeconds), startDate };
      return queue.upsertJobScheduler(id, schedule, { name: id, data: ref, opts: TICK_OPTIONS });
    }),
  );
}

/** A scheduler's next job is added by the worker that takes the present one, so a killed worker can break the chain. */
async function isTicking(queue: Queue, { key, next = 0 }: JobSchedulerJson): Promise<boolean> {
  // BullMQ keeps its schedules by the system clock.
  if (Date.now() - next < OVERDUE_AFTER_MS) return true;
  // The queue is paused or the workers are busy, and further ticks would only pile up.
  return (await queue.getJobState(`repeat:${key}:${next}`)) === 'waiting';
}

/** A feed that has had a snapshot is retired by the aggregator, once its inbox is worked off. */
async function forgetIfNeverRead(broker: Broker, { network, feed }: FeedRef): Promise<void> {
  const keys = broker.keys(network);
  await new Commit()
    .expect(keys.offsets, OFFSET.inboxEntries(feed), null)
    .add('DEL', keys.source(feed))
    .run(broker.redis);
}
