import { floorTo } from '@linepulse/model';
import { Redis } from 'ioredis';
import { readWindows } from './history.ts';
import { untilPlayed } from './playing.ts';
import { SNAPSHOTS_PER_WINDOW, timeOf } from './recording.ts';
import { inTime, untilFlowing } from './recovery.ts';
import type { Stage } from './stage.ts';
import { sameRows, type Verdict } from './verdict.ts';
import { until } from './wait.ts';

/**
 * Sets Redis back, and later empties it. Each time, the workers go on to close a window that is already stored, from
 * only one of its snapshots.
 */
export async function loseRedis(stage: Stage): Promise<Verdict[]> {
  const { tapes, redisNodes } = stage;
  const furthest = Math.max(...tapes.map(({ index }) => index));
  const startOfWindow = (number: number) => floorTo(furthest, SNAPSHOTS_PER_WINDOW) + number * SNAPSHOTS_PER_WINDOW;

  for (const tape of tapes) tape.jumpTo(startOfWindow(1));
  await untilPlayed(stage);
  const restarts = await Promise.all(redisNodes().map((node) => node.copyFiles()));
  await closeWindow(stage, startOfWindow(1));
  const setBack = () => Promise.all(restarts.map((restart) => restart()));

  async function empty(): Promise<void> {
    // The publisher falls back by a snapshot, as one with several servers may.
    for (const tape of tapes) tape.jumpTo(startOfWindow(3) - 1);
    await Promise.all(redisNodes().map(({ url }) => flush(url)));
  }
  return [
    ...(await survive(stage, 'Redis set back', setBack, startOfWindow(2))),
    ...(await survive(stage, 'Redis emptied', empty, startOfWindow(3))),
  ];
}

async function survive(stage: Stage, loss: string, lose: () => Promise<unknown>, openWindow: number) {
  const before = await readWindows(stage.runtime.db);
  await lose();
  const [tookMs] = await Promise.all([untilFlowing(stage), closeWindow(stage, openWindow)]);
  const names = new Set(before.map(({ name }) => name));
  const after = (await readWindows(stage.runtime.db)).filter(({ name }) => names.has(name));
  const rowsOf = (windows: typeof before) => windows.flatMap(({ name, rows }) => rows.map((row) => `${name}: ${row}`));
  return [inTime(`${loss}: polling resumes`, tookMs), sameRows(`${loss}: windows`, rowsOf(before), rowsOf(after))];
}

/** Plays on until the window that starts with a snapshot has closed and is stored. */
async function closeWindow(stage: Stage, first: number): Promise<void> {
  for (const tape of stage.tapes) tape.last = first + SNAPSHOTS_PER_WINDOW;
  const wanted = stage.tapes.map(({ ref }) => `${ref.network}/${ref.feed} at ${timeOf(first)}`);
  await untilPlayed(stage);
  await until('new windows were stored', async () => {
    const stored = new Set((await readWindows(stage.runtime.db)).map(({ name }) => name));
    return wanted.every((name) => stored.has(name));
  });
}

async function flush(url: string): Promise<void> {
  const redis = new Redis(url);
  await redis.flushall().finally(() => redis.disconnect());
}
