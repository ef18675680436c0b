import { InputError } from '@linepulse/base';
import { connectorFor, type QueueOptions, Queues } from '@linepulse/engine';
import { type FeedRef, type NetworkKeys, networkKeys, type ShardRef } from './keys.ts';

/** A job only names an actor that has work. The actor's cursor decides what it reads. */
export interface Jobs {
  poll: FeedRef;
  timetable: { network: string };
  diff: FeedRef;
  aggregate: ShardRef;
  /** With `flush`, it also writes the rows that are still gathering. */
  write: { network: string; flush?: 'flush' };
  archive: { network: string };
  upkeep: object;
  rebuild: { network: string };
  notify: { network: string };
  /** `receiver` is a digest of the URL, and `message` the id of one that waits for it. */
  webhook: { network: string; receiver: string; message: string };
}
export type QueueName = keyof Jobs;
export const QUEUE_NAMES: QueueName[] = [
  'poll',
  'timetable',
  'diff',
  'aggregate',
  'write',
  'archive',
  'upkeep',
  'rebuild',
  'notify',
  'webhook',
];

export const REDIS_FORMAT_VERSION = 4;

export interface BrokerOptions extends QueueOptions {
  url: string;
  /** Brings the state of an earlier release up to date. */
  upgradeRedis?(broker: Broker): Promise<void>;
}

/** A process's hold on Redis: the queues, and the keys of each network. */
export class Broker extends Queues<Jobs> {
  static async open(options: BrokerOptions): Promise<Broker> {
    const broker = new Broker(await connectorFor(options.url, options.log), options);
    try {
      await options.upgradeRedis?.(broker);
      await broker.claimFormat();
    } catch (error) {
      await broker.close();
      throw error;
    }
    return broker;
  }

  get formatKey(): string {
    return `${this.prefix}:format`;
  }

  /** Stamps an empty Redis with the version of its layout, and refuses any other. */
  async claimFormat(): Promise<void> {
    await this.redis.set(this.formatKey, REDIS_FORMAT_VERSION, 'NX');
    const version = Number((await this.redis.get(this.formatKey)) ?? REDIS_FORMAT_VERSION);
    if (version === REDIS_FORMAT_VERSION) return;
    if (version === REDIS_FORMAT_VERSION - 1) {
      const advice = 'Start `linepulse up` or a worker, which upgrades it.';
      throw new InputError('older-format', 'The state in Redis is that of an earlier release.', advice);
    }
    if (version < REDIS_FORMAT_VERSION) {
      const message = `The state in Redis has format ${version}, which no release of Linepulse has written.`;
      throw new InputError('unreleased-format', message, 'Set LINEPULSE_PREFIX to start afresh. Stored history stays.');
    }
    throw new InputError(
      'newer-format',
      `The state in Redis has format ${version}, and this Linepulse reads up to ${REDIS_FORMAT_VERSION}.`,
      'Upgrade Linepulse, or set LINEPULSE_PREFIX to start afresh beside it.',
    );
  }

  keys(network: string): NetworkKeys {
    return networkKeys(this.prefix, network);
  }
}
