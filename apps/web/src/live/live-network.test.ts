import { expect, it, onTestFinished } from 'vitest';
import type { followChanges } from './follow-changes.ts';
import { LiveNetwork } from './live-network.ts';

it('awaits data after a cut until a snapshot has come that is newer than the cut', () => {
  const live = new LiveNetwork({ id: 'city', origin: 'live' });
  let stream: Parameters<typeof followChanges>[1] | undefined;
  onTestFinished(
    live.follow((_, listener) => {
      stream = listener;
      return () => {};
    }),
  );
  const sync = () => stream?.onMessage({ kind: 'synced', cursor: '' });
  sync();
  live.clock.observe(100, 20, performance.now());
  expect(live.awaitsData).toBe(false);

  stream?.onLost();
  sync();
  live.clock.observe(110, 10, performance.now());
  expect(live.awaitsData).toBe(true);
  live.clock.observe(130, 0, performance.now() + 1);
  expect(live.awaitsData).toBe(false);
});
