import { InputError, messageOf } from '@linepulse/base';
import { type Connector, connectorFor, type RedisClient } from '@linepulse/engine';
import { type Logger, tracesAreExported } from '@linepulse/telemetry';
import { type Job, Queue, Worker, type WorkerOptions } from 'bullmq';
import { BullMQOtel } from 'bullmq-otel';
import { type FeedRef, type NetworkKeys, networkKeys, type ShardRef } from './keys.ts';

/** A job only names an actor that has work. The actor's cursor decides what it reads, so any job may run twice. */
export interface Jobs {
  poll: FeedRef;
  timetable: { network: string };
  diff: FeedRef;
  aggregate: ShardRef;
  write: { network: string };
  archive: { network: string };
}
export type QueueName = keyof Jobs;
export const QUEUE_NAMES = [
  'poll',
  'timetable',
  'diff',
  'aggregate',
  'write',
  'archive',
] as const satisfies QueueName[];

const REDIS_FORMAT_VERSION = 3;

// BullMQ's defaults of 30 s each would leave a killed worker's job waiting for a minute.
const RECOVERY = { lockDuration: 8_000, stalledInterval: 4_000 };
const JOB_HISTORY = { removeOnComplete: 50, removeOnFail: 200 };

const jobName = (actors: object[]): string => actors.map((actor) => Object.values(actor).join('/')).join(' ');

export interface BrokerOptions {
  url: string;
  /** Starts every key, so that one Redis can serve several installations. */
  prefix: string;
  log: Logger;
}

/** A process's hold on Redis: the state's keys, and one BullMQ queue per kind of work. */
export class Broker {
  readonly redis: RedisClient;
  readonly prefix: string;
  readonly #log: Logger;
  readonly #queues = new Map<QueueName, Queue>();
  readonly #telemetry = tracesAreExported() ? new BullMQOtel({ tracerName: 'linepulse' }) : undefined;
  #workerConnection: RedisClient | undefined;

  private constructor(
    readonly connect: Connector,
    { prefix, log }: BrokerOptions,
  ) {
    this.redis = connect('gives-up');
    this.prefix = prefix;
    this.#log = log;
  }

  static async open(options: BrokerOptions): Promise<Broker> {
    const broker = new Broker(await connectorFor(options.url, options.log), options);
    await broker.claimFormat().catch(async (error) => {
      await broker.close();
      throw error;
    });
    return broker;
  }

  /** Stamps an empty Redis with the version of its layout, and refuses any other. */
  async claimFormat(): Promise<void> {
    const key = `${this.prefix}:format`;
    await this.redis.set(key, REDIS_FORMAT_VERSION, 'NX');
    const version = Number((await this.redis.get(key)) ?? REDIS_FORMAT_VERSION);
    if (version === REDIS_FORMAT_VERSION) return;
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

  queue(name: QueueName): Queue {
    let queue = this.#queues.get(name);
    if (!queue) {
      const limits = { defaultJobOptions: JOB_HISTORY, streams: { events: { maxLen: 100 } } };
      queue = new Queue(name, { ...this.#optionsOf(name), ...limits, connection: this.redis });
      queue.on('error', (error) => this.#log.debug(`Queue ${name}: ${messageOf(error)}`));
      this.#queues.set(name, queue);
    }
    return queue;
  }

  /**
   * Tells actors that they have work. It may fail: the work is stored, and the next sweep finds it.
   *
   * @param actors a job for each; those in a list of their own share one
   */
  async nudge<Name extends QueueName>(name: Name, actors: (Jobs[Name] | Jobs[Name][])[]): Promise<void> {
    if (actors.length === 0) return;
    await this.queue(name)
      .addBulk(actors.map((data) => ({ name: jobName([data].flat()), data })))
      .catch((error) => this.#log.debug(`No ${name} job was added: ${messageOf(error)}`));
  }

  work<Name extends QueueName>(
    name: Name,
    handle: (data: Jobs[Name], job: Job) => Promise<unknown>,
    options: Partial<WorkerOptions> = {},
  ): Worker {
    this.#workerConnection ??= this.connect('waits');
    const worker = new Worker(name, (job) => handle(job.data, job), {
      ...this.#optionsOf(name),
      ...RECOVERY,
      connection: this.#workerConnection,
      runRetryDelay: 1_000,
      ...options,
    });
    worker.on('failed', (job, error) => this.#log.error({ err: error }, `The ${name} job ${job?.name} failed`));
    worker.on('error', (error) => this.#log.debug(`Worker ${name}: ${messageOf(error)}`));
    return worker;
  }

  /** Deletes every key under the prefix, as a replay does when it ends. */
  async dropKeys(): Promise<void> {
    const match = `${this.prefix.replace(/[\\*?[\]]/g, '\\$&')}:*`;
    for (const node of 'nodes' in this.redis ? this.redis.nodes('master') : [this.redis]) {
      for await (const keys of node.scanStream({ match, count: 1_000 })) {
        await Promise.all(keys.map((key: string) => this.redis.unlink(key)));
      }
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
    this.redis.disconnect();
    this.#workerConnection?.disconnect();
  }

  #optionsOf(name: QueueName) {
    return { prefix: `${this.prefix}:{queue:${name}}`, telemetry: this.#telemetry };
  }
}
