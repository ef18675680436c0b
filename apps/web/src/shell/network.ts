import type { Network } from '@linepulse/api/answers';
import { createContext, use } from 'react';
import { secondsOf } from '../format/time.ts';

export const NetworkContext = createContext<Network | null>(null);

/** The network on show. */
export function useNetwork(): Network {
  const network = use(NetworkContext);
  if (!network) throw new Error('No network is on show');
  return network;
}

/** "Now" for charts and dates, in seconds: the time of the newest data, which in a replay is long ago. */
export function useLatestTime(): number {
  const { latestTime } = useNetwork();
  return latestTime ? secondsOf(latestTime) : Math.floor(Date.now() / 1000);
}
