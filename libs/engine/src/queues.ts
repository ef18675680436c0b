import { at, ExplainedError, getOrCreate, groupBy, hashText, messageOf, sentenceOf } from '@linepulse/base';
import { type Logger, tracesAreExported } from '@linepulse/telemetry';
import { type Job, Queue, Worker, type WorkerOptions } from 'bullmq';
import { BullMQOtel } from 'bullmq-otel';
import type { Connector, RedisClient } from './connection.ts';
import { isRefusedWrite } from './faults.ts';
import { type Member, WorkerGroup } from './worker-group.ts';

/** Names an actor. It is all that a job holds, so no job has a secret, and any may run twice. */
export type ActorName = object;

export interface QueueOptions {
  /** Starts every key, so that one Redis can serve several installations. */
  prefix: string;
  log: Logger;
  /** Takes secrets out of an error, which may quote anything, before a job keeps it. */
  redact?(text: string): string;
}

export interface Nudge {
  /** Lets work gather first. An actor has one such job at a time. */
  afterMs?: number;
  /** Moves that job to the new time. Otherwise it keeps its own. */
  reschedule?: boolean;
  /** Gives the actors of each process one job, where a job for each would cost more than their work. */
  shareJob?: boolean;
  /** Tells the job apart from those that the actor may have already. */
  reason?: string;
}

// BullMQ's defaults of 30 s each would leave a killed worker's job waiting for a minute.
const RECOVERY = { lockDuration: 8_000, stalledInterval: 4_000, runRetryDelay: 1_000 };
const SAY_REFUSAL_EVERY_MS = 60_000;

const LIMITS = { defaultJobOptions: { removeOnComplete: 50, removeOnFail: 200 }, streams: { events: { maxLen: 100 } } };

export const nameOfActor = (actor: ActorName): string => Object.values(actor).join('/');

/** Numbers in a name are added to the hash of the rest, so that numbered actors are dealt round evenly. */
function homeOf(actor: ActorName, members: Member[]): Member {
  const hash = Object.values(actor).reduce((sum, part) => sum + (typeof part === 'number' ? part : hashText(part)), 0);
  return at(members, hash % members.length);
}

/** A process's hold on Redis, with a BullMQ queue for each kind of work. `Jobs` names their actors. */
export class Queues<Jobs extends Record<keyof Jobs, ActorName>> {
  readonly redis: RedisClient;
  readonly prefix: string;
  readonly log: Logger;
  readonly #queues = new Map<string, Queue>();
  readonly #groups = new Map<string, WorkerGroup>();
  readonly #telemetry = tracesAreExported() ? new BullMQOtel({ tracerName: 'linepulse' }) : undefined;
  #refusedAtMs = 0;
  #workerConnection: RedisClient | undefined;

  constructor(
    readonly connect: Connector,
    private readonly options: QueueOptions,
  ) {
    this.redis = connect('gives-up');
    this.prefix = options.prefix;
    this.log = options.log;
  }

  queue(name: string): Queue {
    return getOrCreate(this.#queues, name, () =>
      new Queue(name, { ...this.#optionsOf(name), ...LIMITS, connection: this.redis }).on('error', (error) =>
        this.log.debug(`Queue ${name}: ${messageOf(error)}`),
      ),
    );
  }

  group(name: keyof Jobs & string): WorkerGroup {
    return getOrCreate(this.#groups, name, () => new WorkerGroup(this.redis, `${this.prefix}:group:${name}`, name));
  }

  /** One queue, or one for each process where the work is dealt out among several. */
  async queuesOf(name: keyof Jobs & string): Promise<Queue[]> {
    const members = await this.group(name).members();
    return [...new Set([name, ...members.map(({ queue }) => queue)])].map((queue) => this.queue(queue));
  }

  /**
   * Tells actors that they have work. One that has a job waiting gets no other. It may fail without a word: the work is
   * stored, and a sweep finds it.
   */
  async nudge<Name extends keyof Jobs & string>(name: Name, actors: Jobs[Name][], nudge: Nudge = {}): Promise<void> {
    if (actors.length === 0) return;
    const { afterMs = 0, reschedule, shareJob, reason = afterMs > 0 ? 'later' : 'now' } = nudge;
    try {
      const members = await this.group(name).members();
      const byHome = groupBy<ActorName, Member>(actors, (actor) => homeOf(actor, members));
      for (const [{ queue, id: member }, own] of byHome) {
        const jobs = (shareJob ? [own] : own).map((data) => {
          const jobName = [data].flat().map(nameOfActor).join(' ');
          // With the member in it, the job that a dead one left active holds up no other.
          const deduplication = { id: `${member} ${reason} ${jobName}`, keepLastIfActive: true, reschedule };
          return { name: jobName, data, opts: { delay: Math.ceil(afterMs), deduplication } };
        });
        await this.queue(queue).addBulk(jobs);
      }
    } catch (error) {
      this.log.debug(`No ${name} job was added: ${messageOf(error)}`);
    }
  }

  /** A job is kept with what `handle` gives, or with why it failed. One that gives nothing was idle, and is not kept. */
  work<Name extends keyof Jobs & string>(
    name: Name,
    handle: (data: Jobs[Name], job: Job) => Promise<unknown>,
    { queue = name, ...options }: Partial<WorkerOptions> & { queue?: string } = {},
  ): Worker {
    const run = async (job: Job) => {
      const result = await handle(job.data, job).catch((error) => {
        throw this.#failure(`The ${name} job ${job.name} failed`, error);
      });
      if (result === undefined || result === null) job.opts.removeOnComplete = true;
      return result;
    };
    this.#workerConnection ??= this.connect('waits');
    const settings = { ...this.#optionsOf(queue), ...RECOVERY, connection: this.#workerConnection, ...options };
    return new Worker(queue, run, settings).on('error', (error) =>
      this.log.debug(`Worker ${queue}: ${messageOf(error)}`),
    );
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

  /** The error as its job keeps it. One that is no bug is a sentence, without a stack. */
  #failure(what: string, error: unknown): Error {
    const { redact = (text) => text } = this.options;
    if (error instanceof ExplainedError) {
      const sentence = redact(sentenceOf(error));
      this.log.debug(`${what}: ${sentence}`);
      return Object.assign(new Error(sentence), { stack: sentence });
    }
    if (isRefusedWrite(error)) {
      const sentence = redact(messageOf(error));
      if (Date.now() - this.#refusedAtMs > SAY_REFUSAL_EVERY_MS) {
        this.#refusedAtMs = Date.now();
        this.log.warn(`${what}, and will be tried again: ${sentence}`);
      }
      return Object.assign(new Error(sentence), { stack: sentence });
    }
    this.log.error({ err: error }, what);
    const stack = redact((error instanceof Error && error.stack) || messageOf(error));
    return Object.assign(new Error(redact(messageOf(error))), { stack });
  }

  #optionsOf(queue: string) {
    return { prefix: `${this.prefix}:{queue:${queue}}`, telemetry: this.#telemetry };
  }
}
