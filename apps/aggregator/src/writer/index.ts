import { OFFSET, Offsets, type Running, type Runtime, runActors } from '@linepulse/pipeline';
import { writeOutbox } from './outbox.ts';
import { dueWindows, writeWindows } from './windows.ts';

const WRITE_EVERY_MS = 5_000;
// Fewer than this wait for the next sweep, so that a steady trickle is still written in bulk.
export const WRITE_AT_ROWS = 10_000;

/** One writer for each network copies finished rows from Redis to PostgreSQL. While the database is down, they wait. */
export function startWriter(runtime: Runtime): Running {
  return runActors(runtime, {
    queue: 'write',
    sweepEveryMs: WRITE_EVERY_MS,
    async withWork(network, offsets) {
      const hasWork = offsets.count(OFFSET.outboxRows) > 0 || (await dueWindows(runtime, network)).length > 0;
      return hasWork ? [{ network }] : [];
    },
    create:
      ({ network }) =>
      async () => {
        await writeWindows(runtime, network);
        await writeOutbox(runtime, network);
        return (await Offsets.read(runtime.broker, network)).count(OFFSET.outboxRows) >= WRITE_AT_ROWS;
      },
  });
}
