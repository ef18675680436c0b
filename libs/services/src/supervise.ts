import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@linepulse/base';
import type { Child } from './child.ts';
import type { Context } from './context.ts';
import { waitForRoom } from './disk.ts';

const MAX_RESTARTS_IN_A_ROW = 5;
const RESTART_DELAY_MS = 200;
const STEADY_AFTER_MS = 60_000;

export interface Service {
  url: string;
  /** Resolves if the service dies and cannot be started again. */
  failed: Promise<Error>;
  stop(): Promise<void>;
}

/** For a child that keeps nothing: starting it again would hide the loss. */
export function unsupervised(url: string, child: Child): Service {
  let stopping = false;
  return {
    url,
    failed: new Promise((resolve) => child.ended.then((failure) => stopping || resolve(failure))),
    stop() {
      stopping = true;
      return child.stop();
    },
  };
}

/** Starts a child again whenever it dies, and gives up on one that keeps dying though its `folder` has room. */
export function supervise(
  url: string,
  first: Child,
  start: () => Promise<Child>,
  { log, folder }: Context & { folder: string },
): Service {
  const stopping = new AbortController();
  const { signal } = stopping;
  const stopped = new Promise<null>((resolve) => signal.addEventListener('abort', () => resolve(null)));

  async function keepRunning(): Promise<Error | null> {
    let child: Child | Error = first;
    for (let restarts = 0; ; restarts++) {
      const startedMs = performance.now();
      const failure = child instanceof Error ? child : await Promise.race([child.ended, stopped]);
      if (signal.aborted && !(child instanceof Error)) await child.stop();
      if (signal.aborted || !failure) return null;
      const hadNoRoom = await waitForRoom(folder, { log }, signal).catch(() => false);
      if (signal.aborted) return null;
      if (hadNoRoom || performance.now() - startedMs > STEADY_AFTER_MS) restarts = 0;
      if (restarts === MAX_RESTARTS_IN_A_ROW) return failure;
      log.warn(`${failure.message}\nStarting it again.`);
      await sleep(restarts * RESTART_DELAY_MS);
      child = await start().catch((error) => new Error(messageOf(error)));
    }
  }

  const outcome = keepRunning();
  return {
    url,
    failed: new Promise((resolve) => outcome.then((failure) => failure && resolve(failure))),
    async stop() {
      stopping.abort();
      await outcome;
    },
  };
}
