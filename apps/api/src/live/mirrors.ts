import { getOrCreate } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import type { Runtime } from '@linepulse/pipeline';
import { Mirror } from './mirror.ts';

const IDLE_MS = 60_000;

/** A network's mirror starts when it is first asked for and goes when nobody looks, so that it costs nothing then. */
export class Mirrors {
  readonly #running = new Map<string, { mirror: Mirror; idleTimer: NodeJS.Timeout }>();

  constructor(private readonly runtime: Runtime) {}

  /** The mirror, with all that has been published so far. */
  async current(network: NetworkConfig): Promise<Mirror> {
    const { mirror, idleTimer } = getOrCreate(this.#running, network.id, () => this.#start(network));
    idleTimer.refresh();
    await mirror.refresh();
    return mirror;
  }

  async stop(): Promise<void> {
    for (const { mirror, idleTimer } of this.#running.values()) {
      clearInterval(idleTimer);
      mirror.stop();
    }
    this.#running.clear();
  }

  #start(network: NetworkConfig) {
    const mirror = new Mirror(this.runtime, network);
    const idleTimer = setInterval(() => {
      if (mirror.watchers.size > 0) return;
      clearInterval(idleTimer);
      mirror.stop();
      this.#running.delete(network.id);
    }, IDLE_MS);
    return { mirror, idleTimer };
  }
}
