import { at } from '@linepulse/base';
import { type DifferState, type DiffOptions, diffHfp, diffSnapshot, newDifferState } from '@linepulse/diff';
import { StoredState } from '@linepulse/engine';
import { messageCodec } from './inbox.ts';
import type { NetworkKeys } from './keys.ts';

/** Its journal holds the messages themselves, which are diffed again with the settings that they had. */
export const storedDiffer = (keys: NetworkKeys, feed: string) =>
  new StoredState<DifferState, DiffOptions>(newDifferState, (table) => keys.differTable(feed, table), {
    key: keys.named(`feed:${feed}:journal`),
    covers: ['trip', 'vehicle', 'alert', 'calls', 'counters', 'journeys', 'stopEvents'],
    redo(state, { note: options, parts }) {
      const message = messageCodec.decode(at(parts, 0));
      if (message.type === 'snapshot') diffSnapshot(state, message.snapshot, options);
      if (message.type === 'hfp') diffHfp(state, message.batch, options);
    },
  });
