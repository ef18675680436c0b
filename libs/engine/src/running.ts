import { messageOf } from '@linepulse/base';
import type { Logger } from '@linepulse/telemetry';

export interface Running {
  /** Finishes the work in hand and takes no more. */
  stop(): Promise<void>;
}

/** Runs a chore now and then again after each pause. A failure is logged once, until its cause changes. */
export function every(pauseMs: number, name: string, log: Logger, chore: () => Promise<unknown>): Running {
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  let lastFailure: string | null = null;
  const run = async (): Promise<void> => {
    try {
      await chore();
      lastFailure = null;
    } catch (error) {
      if (messageOf(error) !== lastFailure) log.warn(`${name} failed, and will be tried again: ${messageOf(error)}`);
      lastFailure = messageOf(error);
    }
    if (!isStopped) timer = setTimeout(start, pauseMs);
  };
  const start = () => {
    current = run();
  };
  let current = run();
  return {
    stop() {
      isStopped = true;
      clearTimeout(timer);
      return current;
    },
  };
}

/** Several things that run, as one. BullMQ's workers stop by `close`. */
export function together(...parts: (Running | { close(): Promise<void> })[]): Running {
  return {
    async stop() {
      await Promise.all(parts.map((part) => ('stop' in part ? part.stop() : part.close())));
    },
  };
}

/** Gives a function that starts each piece of work when those before it have ended, well or not. */
export function oneAtATime(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const next = last.then(work, work);
    last = next;
    return next;
  };
}
