import { at } from '@linepulse/base';
import { compareEntryIds } from '@linepulse/engine';
import { Offsets, outboxOf, readDifferStatus } from '@linepulse/pipeline';
import { MOMENTS, type Moment } from './plan.ts';
import { POLLED_NETWORKS, timeOf } from './recording.ts';
import type { Stage } from './stage.ts';
import type { Verdict } from './verdict.ts';
import { holdsForAll, until } from './wait.ts';

const RESUME_WITHIN_MS = 15_000;
const TRAP_WAITS_MS = 60_000;

/** Just before each of these, a worker holds a lease or a job that the others must wait for. */
const WORST_MOMENTS: Moment[] = ['storing a poll', 'storing a diff', 'storing a shard', 'trimming the outbox'];

export const inTime = (check: string, tookMs: number): Verdict => ({
  check,
  isTimed: true,
  holds: tookMs <= RESUME_WITHIN_MS,
  detail: `${(tookMs / 1000).toFixed(1)} s, of ${RESUME_WITHIN_MS / 1000} allowed`,
});

/** Waits until each feed has had a snapshot that is not yet published now, and every shard has read it. */
export async function untilFlowing({ tapes, runtime: { broker } }: Stage): Promise<number> {
  const wanted = tapes.map(({ ref, index }) => ({ ...ref, after: timeOf(index) }));
  const diffedMs = await until('every feed had a new snapshot', () =>
    holdsForAll(wanted, async ({ network, feed, after }) => {
      const { time } = await readDifferStatus(broker, { network, feed });
      return time !== null && time > after;
    }),
  );
  const readMs = POLLED_NETWORKS.map((network) => {
    let newest: string | undefined;
    return until('the shards had read it', async () => {
      newest ??= at(await broker.redis.xrevrange(broker.keys(network).changes, '+', '-', 'COUNT', 1), 0)[0];
      return compareEntryIds(newest, (await Offsets.read(broker, network)).readByAllShards ?? '0-0') <= 0;
    });
  });
  return diffedMs + Math.max(...(await Promise.all(readMs)));
}

/** Waits until the positions that are in the outboxes now have been written. */
async function untilWritten({ runtime: { broker } }: Stage): Promise<number> {
  const now = `${Date.now()}-0`;
  return until('the waiting rows were written', () =>
    holdsForAll(POLLED_NETWORKS, async (network) => {
      const outbox = outboxOf(broker, network);
      const batches = (await outbox.list()).filter(({ kind }) => kind === 'positions');
      return holdsForAll(
        batches,
        async (batch) => (await broker.redis.xrange(outbox.keyOf(batch), '-', now)).length === 0,
      );
    }),
  );
}

/** Kills one worker at a time, starts none in its place, and times how long the other takes to get everything going. */
export async function timeTakeovers(stage: Stage): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const tape of stage.tapes) tape.last = Number.POSITIVE_INFINITY;
  for (const moment of WORST_MOMENTS) {
    const { role, texts } = MOMENTS[moment];
    await untilFlowing(stage);
    const worker = await stage.fleet.claim(role);
    if (!(await worker.set({ texts, isAfterWrite: false, blow: 'SIGKILL' }, TRAP_WAITS_MS))) {
      throw new Error(`No ${role} was found ${moment}`);
    }
    const tookMs = await Promise.all([untilFlowing(stage), untilWritten(stage)]);
    verdicts.push(inTime(`${role} killed ${moment}`, Math.max(...tookMs)));
    await worker.replace('SIGKILL');
  }
  return verdicts;
}
