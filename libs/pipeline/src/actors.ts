import type { Waiting } from '@linepulse/engine';
import { knownNetworks } from './membership.ts';
import { Offsets } from './offsets.ts';
import type { Runtime } from './runtime.ts';

const NETWORKS_AT_USUAL_PACE = 150;
const LONGEST_STRETCH = 3;

/** A sweep looks at every network and finds little in each, so with hundreds of them it comes less often. */
export const sweepPauseMs = ({ networks }: Runtime['config'], usualMs: number): number =>
  usualMs * Math.min(Math.max(networks.length / NETWORKS_AT_USUAL_PACE, 1), LONGEST_STRETCH);

/** For `runActors`: a sweep that asks each network which of its actors have work. */
export const sweepOfNetworks = <Actor>(
  { broker, config }: Runtime,
  usualMs: number,
  waitingIn: (network: string, offsets: Offsets) => Waiting<Actor>[] | Promise<Waiting<Actor>[]>,
) => ({
  sweepEveryMs: sweepPauseMs(config, usualMs),
  async *waiting() {
    for (const network of await knownNetworks(broker, config.networks)) {
      yield await waitingIn(network, await Offsets.read(broker, network));
    }
  },
});
