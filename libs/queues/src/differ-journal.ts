import { type DifferState, type DiffOptions, diffHfp } from '@linepulse/diff';
import type { Journal } from './actor.ts';
import { messageCodec } from './inbox.ts';
import type { NetworkKeys } from './keys.ts';

/** HFP rewrites every vehicle every second, so a busy differ keeps its last batches and stores its tables less often. */
export const differJournal = (keys: NetworkKeys, feed: string, options: DiffOptions): Journal<DifferState> => ({
  key: keys.named(`feed:${feed}:journal`),
  leavesOut: ['quality'],
  redo(state, input) {
    const message = messageCodec.decode(input);
    if (message.type === 'hfp') diffHfp(state, message.batch, options);
  },
});
