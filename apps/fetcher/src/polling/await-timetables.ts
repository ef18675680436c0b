import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '@linepulse/base';
import type { Timetable } from '@linepulse/timetable';
import { afterBadPoll } from './poll-state.ts';
import { recordBadPoll } from './record.ts';
import type { Turn } from './turn.ts';

const FIRST_IMPORT_WAIT_MS = 10_000;
const LOOK_EVERY_MS = 200;

/**
 * The timetables to read the feed against. A feed's very first poll gives its network's first import a moment, so
 * that a small timetable is there from the first snapshot on, and a large one holds nothing up.
 *
 * @returns null, having recorded why, if the network has a timetable that cannot be loaded. Trips read without it
 * would have other names and no delays.
 */
export async function awaitTimetables(turn: Turn): Promise<Timetable[] | null> {
  const { runtime, ref, feed, state } = turn;
  try {
    if (state.lastRequestMs === null) await awaitFirstImport(turn);
    return await runtime.timetables.inUse(ref.network);
  } catch (cause) {
    const message = `The network's timetable could not be loaded: ${messageOf(cause)}`;
    const error = new InputError('timetable-unavailable', message, 'Check that the database is running.');
    // No request was made, so there is no publisher to spare, and the wait does not grow.
    const timing = { startedAtMs: runtime.clock(), endedAtMs: runtime.clock() };
    const { trouble } = afterBadPoll(feed, { ...state, trouble: null }, error, timing, Math.random);
    await recordBadPoll(turn, { ...state, trouble }, error);
    return null;
  }
}

async function awaitFirstImport({ runtime: { clock, timetables }, ref, stopping }: Turn): Promise<void> {
  const untilMs = clock() + FIRST_IMPORT_WAIT_MS;
  while (clock() < untilMs && !stopping.aborted) {
    const { state, inForce } = await timetables.status(ref.network);
    if (inForce || state !== 'importing') return;
    await sleep(LOOK_EVERY_MS);
  }
}
