/** The differ role: turns each feed's inbox into changes, in order and exactly once. */
import { type Role, runActors } from '@linepulse/pipeline';
import { createDiffer } from './differ.ts';

export const startDiffer: Role = async (runtime) =>
  runActors(runtime, {
    queue: 'diff',
    sweepEveryMs: 2_000,
    hasState: true,
    withWork: (network, offsets) => offsets.feedsWithWork.map((feed) => ({ network, feed })),
    create: (ref) => createDiffer(runtime, ref),
  });
