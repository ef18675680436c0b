import { ExplainedError } from '@linepulse/base';
import { DAY } from '@linepulse/model';
import type { Broker, Jobs, Runtime } from '@linepulse/pipeline';
import type { Job, Worker } from 'bullmq';
import { post } from './post.ts';
import { oldestMessage, type Receiver, receiversOf } from './receiver.ts';

const PACE = { deadlineMs: 15_000, firstPauseMs: 5_000 };
const LONGEST_PAUSE_MS = 600_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
const GIVE_UP_AFTER_MS = 3 * DAY * 1000;
/** These refuse the message itself, so trying it again would only hold up the next. */
const FINAL_STATUSES = [400, 410, 413, 422];
const NO_RETRY = -1;
/** More than fit in the time. The message's age ends the tries. */
const ATTEMPTS = 1_000;
const CONCURRENT_DELIVERIES = 8;

/** Only a receiver's oldest message has a job, so that "recovered" never overtakes "failed". */
export async function queueOldest(broker: Broker, receiver: Receiver): Promise<void> {
  const message = await oldestMessage(broker, receiver);
  if (!message) return;
  const data: Jobs['webhook'] = { network: receiver.network.id, receiver: receiver.id, message: message.id };
  const options = { deduplication: { id: message.id }, attempts: ATTEMPTS, backoff: { type: 'webhook' } };
  await broker.queue('webhook').add(`${data.network}/${message.type}`, data, options);
}

/** Works the `webhook` jobs. A message leaves Redis only once it has been taken or given up. */
export function startDeliveries(runtime: Runtime, { deadlineMs, firstPauseMs } = PACE): Worker {
  const { broker, clock, log } = runtime;
  const askedPausesMs = new WeakMap<object, number>();

  async function deliver(data: Jobs['webhook'], job: Job) {
    const receiver = receiversOf(runtime, data.network).find(({ id }) => id === data.receiver);
    const message = receiver && (await oldestMessage(broker, receiver));
    if (!receiver || message?.id !== data.message) return null;
    const { status, words, retryAfterMs } = await post(receiver, message, { nowMs: clock(), deadlineMs });
    const isTaken = status !== null && status >= 200 && status < 300;
    const isOver = isTaken || FINAL_STATUSES.includes(status ?? 0) || clock() - message.madeAtMs >= GIVE_UP_AFTER_MS;
    if (isOver) {
      await broker.redis.xdel(receiver.messagesKey, message.entryId);
      await queueOldest(broker, receiver);
    }
    if (isTaken) return { status, body: JSON.parse(message.body) };

    askedPausesMs.set(job, isOver ? NO_RETRY : Math.max(0, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS)));
    const fate = isOver ? 'is given up' : 'will be tried again';
    const sentence = `${receiver.name} ${words}. The ${message.type} message ${fate}.`;
    if (isOver || job.attemptsMade === 0) log.warn({ network: data.network }, sentence);
    throw new ExplainedError('webhook-failed', sentence);
  }

  function backoffStrategy(attemptsMade: number, _type?: string, _error?: Error, job: object = {}): number {
    const askedMs = askedPausesMs.get(job) ?? 0;
    const usualMs = Math.min(firstPauseMs * 2 ** (attemptsMade - 1), LONGEST_PAUSE_MS) * (1 - Math.random() / 5);
    return askedMs === NO_RETRY ? NO_RETRY : Math.ceil(Math.max(askedMs, usualMs));
  }

  return broker.work('webhook', deliver, { concurrency: CONCURRENT_DELIVERIES, settings: { backoffStrategy } });
}
