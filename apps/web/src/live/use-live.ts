import { createContext, use, useSyncExternalStore } from 'react';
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
