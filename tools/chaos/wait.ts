import { setTimeout as sleep } from 'node:timers/promises';

const LOOK_EVERY_MS = 100;
const PATIENCE_MS = 90_000;

/** Waits for a condition, and gives the time that it took. A service that is away counts as "not yet". */
export async function until(what: string, holds: () => unknown, limitMs = PATIENCE_MS): Promise<number> {
  const startedAtMs = Date.now();
  let cause: unknown;
  while (Date.now() - startedAtMs < limitMs) {
    try {
      if (await holds()) return Date.now() - startedAtMs;
    } catch (error) {
      cause = error;
    }
    await sleep(LOOK_EVERY_MS);
  }
  throw new Error(`Waited ${limitMs / 1000} s in vain until ${what}`, { cause });
}

export async function holdsForAll<Item>(items: readonly Item[], holds: (item: Item) => Promise<boolean>) {
  return (await Promise.all(items.map(holds))).every(Boolean);
}
