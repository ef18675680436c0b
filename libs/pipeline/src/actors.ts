import { getOrCreate } from '@linepulse/base';
import { every, together } from '@linepulse/engine';
import type { Jobs, QueueName } from './broker.ts';
import { joinCrew } from './join-group.ts';
import { knownNetworks } from './membership.ts';
import { Offsets } from './offsets.ts';
import type { Running, Runtime } from './runtime.ts';

const CONCURRENT_ACTORS = 8;
const NETWORKS_AT_USUAL_PACE = 150;
const LONGEST_STRETCH = 3;

/** A sweep looks at every network and finds little in each, so with hundreds of them it comes less often. */
export const sweepPauseMs = ({ networks }: Runtime['config'], usualMs: number): number =>
  usualMs * Math.min(Math.max(networks.length / NETWORKS_AT_USUAL_PACE, 1), LONGEST_STRETCH);

export interface ActorKind<Name extends QueueName> {
  queue: Name;
  sweepEveryMs: number;
  /** Whether an actor holds state in memory, and so should stay with one process. */
  hasState?: boolean;
  /** The actors of a network that have work waiting. */
  withWork(network: string, offsets: Offsets): Jobs[Name][] | Promise<Jobs[Name][]>;
  /** Makes the function that takes one step for an actor, and says whether there may be more to do. */
  create(ref: Jobs[Name]): () => Promise<boolean>;
}

/** Works a queue of actors' jobs. A regular sweep makes up for a job that was lost or never added. */
export function runActors<Name extends QueueName>(runtime: Runtime, kind: ActorKind<Name>): Running {
  const { broker, config, log } = runtime;
  const { queue } = kind;
  const actors = new Map<string, () => Promise<void>>();
  let isStopping = false;

  const work = (ref: Jobs[Name]) =>
    getOrCreate(actors, JSON.stringify(ref), () => drainer(kind.create(ref), () => isStopping))();

  async function sweep(): Promise<void> {
    for (const network of await knownNetworks(broker, config.networks)) {
      await broker.nudge(queue, await kind.withWork(network, await Offsets.read(broker, network)));
    }
  }

  const crew = kind.hasState ? joinCrew(runtime, { queue, concurrency: CONCURRENT_ACTORS, work, sweep }) : null;
  const take = crew?.take ?? work;
  async function takeJob(data: Jobs[Name] | Jobs[Name][]): Promise<void> {
    for (const ref of Array.isArray(data) ? data : [data]) await take(ref);
  }

  const running = together(
    broker.work(queue, takeJob, { concurrency: CONCURRENT_ACTORS }),
    every(sweepPauseMs(config, kind.sweepEveryMs), `The ${queue} sweep`, log, sweep),
    ...(crew ? [crew] : []),
  );
  return {
    stop() {
      isStopping = true;
      return running.stop();
    },
  };
}

/**
 * Steps until there is nothing left. A job that finds its actor busy leaves word and ends, so that one slow actor
 * cannot fill every slot of the worker.
 */
function drainer(step: () => Promise<boolean>, isStopping: () => boolean): () => Promise<void> {
  let isBusy = false;
  let isNudged = false;
  return async () => {
    isNudged = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isNudged && !isStopping()) {
        isNudged = false;
        if (await step()) isNudged = true;
      }
    } finally {
      isBusy = false;
    }
  };
}
