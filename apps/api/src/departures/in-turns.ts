import { setImmediate as nextTurn } from 'node:timers/promises';

/** Runs long work to its end, and lets other requests in wherever it yields. */
export async function inTurns<Result>(work: Generator<void, Result>): Promise<Result> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    await nextTurn();
  }
}
