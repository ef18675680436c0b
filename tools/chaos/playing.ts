import { appendToInbox, Offsets, outboxOf, type Runtime, readArchiveStatus } from '@linepulse/pipeline';
import type { Installation } from './installation.ts';
import { HFP_FEED, NETWORKS, START } from './recording.ts';
import { holdsForAll, until } from './wait.ts';

/** Waits until every tape has been played as far as it may go, and the shards have read all of it. */
export async function untilPlayed({ tapes, runtime }: Pick<Installation, 'tapes' | 'runtime'>, limitMs?: number) {
  await until('the fetchers had every snapshot', () => tapes.every(({ isAtLast }) => isAtLast), limitMs);
  await untilRead(runtime);
}

/** Ends the feeds, as a replay does, and waits until every row is in the database. */
export async function endFeeds({ tapes, runtime }: Installation, limitMs?: number): Promise<void> {
  const { broker } = runtime;
  for (const ref of [...tapes.map((tape) => tape.ref), HFP_FEED]) {
    const message = { type: 'end', time: START, retire: false } as const;
    // The first write after a failover finds a replica, and is refused.
    await until('a feed had ended', () => appendToInbox(broker, ref, { message, receivedAtMs: Date.now() }));
  }
  await untilRead(runtime);
  await until(
    'the database had every row',
    () =>
      holdsForAll(NETWORKS, async (network) => {
        await broker.nudge('write', [{ network, flush: 'flush' }]);
        return (await outboxOf(broker, network).list()).length === 0;
      }),
    limitMs,
  );
}

export const untilArchived = ({ broker }: Runtime): Promise<number> =>
  until('the archive had every body', () =>
    holdsForAll(NETWORKS, async (network) => {
      await broker.nudge('archive', [{ network }]);
      return (await readArchiveStatus(broker, network)).waitingBytes <= 0;
    }),
  );

const untilRead = ({ broker, config }: Runtime) =>
  until('the shards had read every change', () =>
    holdsForAll(config.networks, async ({ id }) => {
      const { feedsWithWork, shardsWithWork } = await Offsets.read(broker, id);
      return feedsWithWork.length + shardsWithWork.length === 0;
    }),
  );
