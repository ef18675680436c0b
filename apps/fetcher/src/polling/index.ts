import { every, together } from '@linepulse/engine';
import { isNewestConfig, type Role } from '@linepulse/pipeline';
import { Poller } from './poller.ts';
import { reconcileSchedulers } from './schedulers.ts';
import { polledFeedsOf } from './turn.ts';

const RECONCILE_EVERY_MS = 5_000;

/** Polls every HTTP feed of the config into its inbox. */
export const startPolling: Role = async (runtime) => {
  const { broker, config, log } = runtime;
  const reconcile = async () => {
    if (await isNewestConfig(broker, 'fetcher', config.revisionMs)) await reconcileSchedulers(runtime);
  };
  // Before any tick is taken: after an outage every scheduler is overdue, and their starts must be spread out anew.
  // A failure is left to the regular round below, which reports it.
  await reconcile().catch(() => {});

  const poller = new Poller(runtime);
  // A feed has one tick at work and at most one more looking on, so slow feeds can never fill the worker.
  const concurrency = 2 * polledFeedsOf(config).length + 1;
  const running = together(
    broker.work('poll', (ref) => poller.tick(ref), { concurrency }),
    every(RECONCILE_EVERY_MS, 'Scheduling the polls', log, reconcile),
  );
  return {
    stop() {
      poller.stop();
      return running.stop();
    },
  };
};
