import { randomUUID } from 'node:crypto';
import { getOrCreate, messageOf } from '@linepulse/base';
import type { Worker } from 'bullmq';
import { type ActorName, nameOfActor, type Queues } from './queues.ts';
import { every, oneAtATime, type Running, together } from './running.ts';
import { type Member, RENEW_EVERY_MS } from './worker-group.ts';

const CONCURRENT_ACTORS = 8;
/**
 * A process whose step fails may be the only one that lacks something, so it leaves its actors to the others: for ten
 * times as long as it held the step up, within these bounds.
 */
const STAND_ASIDE_MS = { least: 10_000, most: 300_000 };

/** Takes one step, and says whether it found nothing to do, did the last of it, or may have more. */
export type ActorStep = () => Promise<'idle' | 'done' | 'more'>;

/** An actor with work. `progress` changes whenever it takes a step; without it, the work is overdue. */
export interface Waiting<Actor> {
  actor: Actor;
  progress?: string | null;
}

export interface ActorKind<Name, Actor> {
  queue: Name;
  /** Whether an actor holds state in memory, and so should stay with one process. */
  hasState?: boolean;
  create(actor: Actor): ActorStep;
  sweepEveryMs: number;
  waiting(): AsyncIterable<Waiting<Actor>[]>;
}

/**
 * Works the jobs of one kind of actor. A job lasts as long as its actor's steps, and fails when one does. A regular
 * sweep makes up for jobs that were lost: it gives one to each actor that has work and has not moved since the last.
 */
export function runActors<Jobs extends Record<keyof Jobs, ActorName>, Name extends keyof Jobs & string>(
  queues: Queues<Jobs>,
  kind: ActorKind<Name, Jobs[Name]>,
): Running {
  const { queue: name } = kind;
  const { log } = queues;
  const actors = new Map<string, { step: ActorStep; inTurn: ReturnType<typeof oneAtATime> }>();
  const reason = `sweep ${randomUUID()}`;
  let lastSeen: Map<string, string | null> | null = null;
  let isStopping = false;
  let fitAtMs = 0;

  async function drain(step: ActorStep): Promise<number> {
    const startMs = performance.now();
    try {
      for (let steps = 0; ; steps++) {
        const outcome = isStopping ? 'idle' : await step();
        if (outcome !== 'more') return outcome === 'done' ? steps + 1 : steps;
      }
    } catch (error) {
      const asideMs = Math.min(Math.max(10 * (performance.now() - startMs), STAND_ASIDE_MS.least), STAND_ASIDE_MS.most);
      fitAtMs = Math.max(fitAtMs, performance.now() + asideMs);
      throw error;
    }
  }

  async function takeJob(data: Jobs[Name] | Jobs[Name][]) {
    let steps = 0;
    for (const actor of Array.isArray(data) ? data : [data]) {
      const create = () => ({ step: kind.create(actor), inTurn: oneAtATime() });
      const { step, inTurn } = getOrCreate(actors, nameOfActor(actor), create);
      steps += await inTurn(() => drain(step));
    }
    return steps > 0 ? { steps } : null;
  }

  async function sweep(before = lastSeen): Promise<void> {
    const seen = new Map<string, string | null>();
    for await (const some of kind.waiting()) {
      const stuck = some.filter(({ actor, progress }) => {
        if (progress !== undefined) seen.set(nameOfActor(actor), progress);
        return !before || progress === undefined || before.get(nameOfActor(actor)) === progress;
      });
      await queues.nudge(
        name,
        stuck.map(({ actor }) => actor),
        { reason },
      );
    }
    lastSeen = seen;
  }

  const work = (queue: string) => queues.work(name, takeJob, { queue, concurrency: CONCURRENT_ACTORS });

  function workInGroup(): Running {
    const attend = queues.group(name).join();
    let known: Member[] = [];
    let worker: Worker | undefined;
    let closing: Promise<unknown> = Promise.resolve();
    const attending = every(RENEW_EVERY_MS, `Joining the ${name} workers`, log, async () => {
      const { members, queue } = await attend(performance.now() >= fitAtMs);
      if (worker?.name !== queue) {
        closing = Promise.allSettled([closing, worker?.close()]);
        worker = queue === null ? undefined : work(queue);
      }
      if (JSON.stringify(members) === JSON.stringify(known)) return;
      // The jobs of a member that has gone would wait for ever, so they are dropped and made anew.
      for (const gone of known.filter((old) => !members.some((member) => member.queue === old.queue))) {
        await queues.queue(gone.queue).drain(true);
      }
      await sweep(null);
      known = members;
    });
    return {
      async stop() {
        await attending.stop();
        await attend(false).catch((error) => log.debug(`Leaving the ${name} workers: ${messageOf(error)}`));
        await Promise.all([closing, worker?.close()]);
      },
    };
  }

  const running = together(
    kind.hasState ? workInGroup() : work(name),
    every(kind.sweepEveryMs, `The ${name} sweep`, log, sweep),
  );
  return {
    stop() {
      isStopping = true;
      return running.stop();
    },
  };
}
