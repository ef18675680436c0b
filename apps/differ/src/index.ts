/** The differ role: turns each feed's inbox into changes, in order and exactly once. */
import { runActors } from '@linepulse/engine';
import { OFFSET, type Role, sweepOfNetworks } from '@linepulse/pipeline';
import { createDiffer } from './differ.ts';

export const startDiffer: Role = async (runtime) =>
  runActors(runtime.broker, {
    queue: 'diff',
    hasState: true,
    create: (ref) => createDiffer(runtime, ref),
    ...sweepOfNetworks(runtime, 2_000, (network, offsets) =>
      offsets.feedsWithWork.map((feed) => ({
        actor: { network, feed },
        progress: offsets.text(OFFSET.differCursor(feed)),
      })),
    ),
  });
