import { getOrCreate } from '@linepulse/model';
import { type Jobs, knownNetworks, Ledger, type QueueName } from '@linepulse/queues';
import { every, together } from './running.ts';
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
  /** The actors of a network that have work waiting. */
  withWork(network: string, ledger: Ledger): Jobs[Name][] | Promise<Jobs[Name][]>;
  /** Makes the function that takes one step for an actor, and says whether there may be more to do. */
  create(ref: Jobs[Name]): () => Promise<boolean>;
}

/** Works a queue of actors' jobs. A regular sweep makes up for a job that was lost or never added. */
export function runActors<Name extends QueueName>(runtime: Runtime, kind: ActorKind<Name>): Running {
  const { broker, config, log } = runtime;
  const actors = new Map<string, () => Promise<void>>();
  let isStopping = false;

  async function drain(data: Jobs[Name] | Jobs[Name][]): Promise<void> {
    for (const ref of Array.isArray(data) ? data : [data]) {
      await getOrCreate(actors, JSON.stringify(ref), () => drainer(kind.create(ref), () => isStopping))();
    }
  }

  const worker = broker.work(kind.queue, drain, { concurrency: CONCURRENT_ACTORS });
  const sweep = every(sweepPauseMs(config, kind.sweepEveryMs), `The ${kind.queue} sweep`, log, async () => {
    for (const network of await knownNetworks(broker, config.networks)) {
      await broker.nudge(kind.queue, await kind.withWork(network, await Ledger.read(broker, network)));
    }
  });
  return {
    stop() {
      isStopping = true;
      return together(worker, sweep).stop();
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
