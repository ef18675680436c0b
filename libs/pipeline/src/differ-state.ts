import { at } from '@linepulse/base';
import type { DiffOptions } from '@linepulse/diff';
import { StoredState } from '@linepulse/engine';
import { diffMessage, type FeedState, newFeedState } from '@linepulse/formats';
import { messageCodec } from './inbox.ts';
import type { FeedRef } from './keys.ts';
import type { Runtime } from './runtime.ts';
import { type DifferStage, tablesOf } from './statistic.ts';

interface DifferNote extends Pick<DiffOptions, 'heartbeatSeconds' | 'evictAfterPolls'> {
  timetableIds?: string[];
}

/** Its journal holds the messages themselves, which are diffed again with the settings and timetables that they had. */
export function storedDiffer(
  runtime: Pick<Runtime, 'broker' | 'timetables'>,
  { network, feed }: FeedRef,
  stages: DifferStage[] = [],
) {
  const keys = runtime.broker.keys(network);
  return new StoredState<FeedState, DifferNote>(
    () => ({ ...newFeedState(), ...tablesOf(stages) }),
    (table) => keys.differTable(feed, table),
    {
      key: keys.named(`feed:${feed}:journal`),
      covers: (Object.keys(newFeedState()) as (keyof FeedState)[]).filter((table) => table !== 'deadLetters'),
      async redo(state, { note: { timetableIds = [], ...options }, parts }) {
        const timetables = await runtime.timetables.stillStored(timetableIds);
        diffMessage(state, messageCodec.decode(at(parts, 0)), { ...options, timetables });
      },
    },
  );
}
