import { type DifferState, type DiffOptions, diffHfp, newDifferState, redoPublication } from '@linepulse/diff';
import { at } from '@linepulse/model';
import { decodeChanges } from './change-stream.ts';
import { messageCodec } from './inbox.ts';
import type { NetworkKeys } from './keys.ts';
import { StoredState } from './stored-state.ts';

/**
 * A snapshot is repeated from the changes that it made, which are a tenth of its size. A batch of HFP leaves more behind
 * than it publishes, so it is diffed again, with the settings that it had.
 */
export type DifferNote = { parts: 'changes' } | { parts: 'message'; options: DiffOptions };

export const storedDiffer = (keys: NetworkKeys, feed: string) =>
  new StoredState<DifferState, DifferNote>(newDifferState, (table) => keys.differTable(feed, table), {
    key: keys.named(`feed:${feed}:journal`),
    covers: ['trip', 'vehicle', 'alert', 'counters', 'journeys', 'sightings', 'stopEvents'],
    redo(state, { note, parts }) {
      if (note.parts === 'changes') return redoPublication(state, decodeChanges(parts));
      const message = messageCodec.decode(at(parts, 0));
      if (message.type === 'hfp') diffHfp(state, message.batch, note.options);
    },
  });
