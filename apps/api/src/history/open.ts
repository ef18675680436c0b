import { History, type HistoryNetwork } from '@linepulse/history';
import { flushOutbox, isRedisConnected, type Statistic } from '@linepulse/pipeline';
import { VISITS } from '@linepulse/statistics/visits';
import type { Api } from '../api.ts';

/** Stores what waits in Redis. Without Redis, or the right to write, the answer comes from what is stored already. */
export async function flushForReading({ runtime }: Api, network: string, statistic: Statistic): Promise<void> {
  if (!isRedisConnected(runtime)) return;
  await flushOutbox(runtime, network, statistic).catch((err) => runtime.log.debug({ err }, 'Rows stay in the outbox'));
}

export async function openHistory(api: Api, network: HistoryNetwork, signal: AbortSignal): Promise<History> {
  await flushForReading(api, network.id, VISITS);
  return History.open(api.runtime, network, signal);
}
