/**
 * Webhooks. Each change of state makes one message, however many processes look, and a receiver gets a network's
 * messages in order. It runs beside a live aggregator, and never in a replay or an import.
 */
import { runActors, together } from '@linepulse/engine';
import { type Role, sweepPauseMs } from '@linepulse/pipeline';
import { startDeliveries } from './deliver.ts';
import { watchNetwork } from './watch.ts';

const LOOK_EVERY_MS = 10_000;

export const startNotifier: Role = async (runtime) => {
  const { broker, config } = runtime;
  if (config.notify.length === 0) return together();
  return together(
    runActors(broker, {
      queue: 'notify',
      sweepEveryMs: sweepPauseMs(config, LOOK_EVERY_MS),
      async *waiting() {
        yield config.networks.map(({ id }) => ({ actor: { network: id } }));
      },
      create:
        ({ network }) =>
        async () =>
          (await watchNetwork(runtime, network)) > 0 ? 'done' : 'idle',
    }),
    startDeliveries(runtime),
  );
};
