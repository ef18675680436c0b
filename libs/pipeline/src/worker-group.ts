import { randomUUID } from 'node:crypto';
import { at, hashText } from '@linepulse/base';
import { type RedisClient, script } from '@linepulse/engine';
import type { Broker, Jobs, QueueName } from './broker.ts';

export const ROLL_CALL_MS = 1_500;
const LAPSE_MS = 5_000;

// KEYS: the members, by when each lapses. ARGV: this member, and how long it stays (0 to leave).
const rollCall = script<Buffer[]>(`
local time = redis.call('TIME')
local nowMs = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZADD', KEYS[1], nowMs + ARGV[2], ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', nowMs)
return redis.call('ZRANGE', KEYS[1], 0, -1)`);

/**
 * The processes that work one queue. Each actor has its home with one of them, since any other would first have to load
 * its state. Nothing rests on this: members may disagree, a handover may be lost, and the cursors still fence.
 */
export class Crew<Name extends QueueName> {
  readonly #self = randomUUID();
  readonly #key: string;
  #members: string[] = [];
  #listener: RedisClient | undefined;
  #isListening = false;

  /** @param onHandover is given each actor whose job another member took */
  constructor(
    private readonly broker: Broker,
    queue: Name,
    private readonly onHandover: (actor: Jobs[Name]) => void,
  ) {
    this.#key = `${broker.prefix}:crew:${queue}`;
  }

  /** Stays a member for a few seconds more, or leaves. Says whether any other has gone since the last call. */
  async attend(isFit: boolean): Promise<boolean> {
    if (isFit) await this.#listen();
    const before = this.#members;
    const members = await rollCall(this.broker.redis, [this.#key], [this.#self, isFit ? LAPSE_MS : 0]);
    this.#members = members.map(String).sort();
    return before.some((member) => member !== this.#self && !this.#members.includes(member));
  }

  /** Passes an actor on if its home is elsewhere, and says whether it did. */
  async handOver(actor: Jobs[Name]): Promise<boolean> {
    if (this.#members.length === 0) return false;
    const place = hashText('feed' in actor ? `${actor.network}/${actor.feed}` : actor.network);
    // A network's shards are dealt round, so that they spread evenly.
    const home = at(this.#members, (place + ('shard' in actor ? actor.shard : 0)) % this.#members.length);
    if (home === this.#self) return false;
    const { redis } = this.broker;
    // A node of a cluster counts only its own listeners.
    return (await redis.publish(this.#channelOf(home), JSON.stringify(actor))) > 0 || redis.isCluster;
  }

  async leave(): Promise<void> {
    this.#listener?.disconnect();
    await this.attend(false);
  }

  async #listen(): Promise<void> {
    this.#listener ??= this.broker
      .connect('gives-up')
      .on('message', (_channel, json) => this.onHandover(JSON.parse(json)));
    // The client subscribes again by itself when it has reconnected.
    if (!this.#isListening) await this.#listener.subscribe(this.#channelOf(this.#self));
    this.#isListening = true;
  }

  #channelOf(member: string): string {
    return `${this.#key}:${member}`;
  }
}
