import { range } from '@linepulse/base';
import { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';
import { Leases } from './leases.ts';

export const RENEW_EVERY_MS = 1_500;
const LAPSE_MS = 5_000;

export interface Member {
  id: string;
  queue: string;
}

/**
 * The processes that share a kind of actor which holds state, and so should stay with one of them. Each leases a number
 * and works the queue of that number: `diff`, `diff-2` and so on. Nothing rests on this. Processes may disagree about
 * the members, and the actors' cursors still fence.
 */
export class WorkerGroup {
  #known: { members: Promise<Member[]>; untilMs: number } | undefined;

  constructor(
    private readonly redis: RedisClient,
    private readonly key: string,
    private readonly name: string,
  ) {}

  /** As they were a moment ago. Where nobody has joined, the first queue stands for whoever will. */
  members(): Promise<Member[]> {
    if (this.#known && performance.now() < this.#known.untilMs) return this.#known.members;
    return this.#remember(new Leases(this.redis, this.key, LAPSE_MS).take());
  }

  /** Gives the function by which a process stays a member for some seconds more, or leaves. */
  join(): (isFit: boolean) => Promise<{ members: Member[]; queue: string | null }> {
    const leases = new Leases(this.redis, this.key, LAPSE_MS);
    return async (isFit) => {
      let holders = await leases.take();
      const own = () => range(Math.max(0, ...[...holders.keys()].map(Number)) + 1).filter(isOwn);
      const isOwn = (number: number) => holders.get(String(number)) === leases.holder;
      // The lowest number that it can have, so that the first queue always has a worker.
      const wanted = range(holders.size + 2).find(
        (number) => number > 0 && (isOwn(number) || !holders.has(`${number}`)),
      );
      if (isFit) holders = await leases.take(String(wanted), ...own().map(String));
      for (const spare of own().slice(isFit ? 1 : 0)) {
        await leases.release(new Commit(), String(spare)).run(this.redis);
        holders.delete(String(spare));
      }
      const members = await this.#remember(Promise.resolve(holders));
      return { members, queue: members.find(({ id }) => id === leases.holder || id === '')?.queue ?? null };
    };
  }

  #remember(holders: Promise<Map<string, string>>): Promise<Member[]> {
    const members = holders.then((byNumber) =>
      (byNumber.size > 0 ? [...byNumber] : [['1', ''] as const])
        .sort(([a], [b]) => Number(a) - Number(b))
        .map(([number, id]) => ({ id, queue: number === '1' ? this.name : `${this.name}-${number}` })),
    );
    this.#known = { members, untilMs: performance.now() + RENEW_EVERY_MS };
    return members;
  }
}
