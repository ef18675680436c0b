import { at } from '@linepulse/base';
import type { DiffOptions } from '@linepulse/diff';
import { StoredState } from '@linepulse/engine';
import { type FeedState, FORMAT_TABLES, formatOf, newFeedState } from '@linepulse/formats';
import { messageCodec } from './inbox.ts';
import type { NetworkKeys } from './keys.ts';
import { type DifferStage, tablesOf } from './statistic.ts';

/** Its journal holds the messages themselves, which are diffed again with the settings that they had. */
export const storedDiffer = (keys: NetworkKeys, feed: string, stages: DifferStage[] = []) =>
  new StoredState<FeedState, DiffOptions>(
    () => ({ ...newFeedState(), ...tablesOf(stages) }),
    (table) => keys.differTable(feed, table),
    {
      key: keys.named(`feed:${feed}:journal`),
      covers: ['trip', 'vehicle', 'alert', 'calls', 'counters', ...FORMAT_TABLES],
      redo(state, { note: options, parts }) {
        const message = messageCodec.decode(at(parts, 0));
        if (message.type !== 'end') formatOf(message).diff(state, message, options);
      },
    },
  );
