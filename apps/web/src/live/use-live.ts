import { createContext, use, useSyncExternalStore } from 'react';
import type { Outcome } from '../api/outcome.ts';
import type { LiveNetwork } from './live-network.ts';

export const LiveContext = createContext<LiveNetwork | null>(null);

/** For code that reads the live state when it needs it, and is not drawn again when that changes. */
export function useLiveNetwork(): LiveNetwork {
  const live = use(LiveContext);
  if (!live) throw new Error('The live state is used outside a network');
  return live;
}

/** Draws the component again every second. */
export function useLive(): LiveNetwork {
  const live = useLiveNetwork();
  useSyncExternalStore(live.subscribe, () => live.version);
  return live;
}

/** The same, for `Loaded` and `Figure`: until it is whole, the live state is not an empty one. */
export function useLiveOutcome(): Outcome<LiveNetwork> {
  const live = useLive();
  return {
    data: live.isWhole ? live : undefined,
    error: live.connection === 'lost' ? new Error('The connection to Linepulse is lost.') : null,
  };
}
