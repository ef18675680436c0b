/**
 * The subscriber role: listens to HFP feeds over MQTT, and appends their messages to each feed's inbox in batches,
 * once each. One replica holds each topic. A message is lost only while no connection is up, or counted as dropped.
 */

import { together } from '@linepulse/engine';
import type { Role } from '@linepulse/pipeline';
import { DEFAULT_SETTINGS, type Settings } from './settings.ts';
import { subscribe } from './subscription.ts';

export { hearOnce } from './connection.ts';

export const subscriberWith =
  (settings: Partial<Settings>): Role =>
  async (runtime) =>
    together(
      ...runtime.config.networks.flatMap((network) =>
        network.feeds
          .filter((feed) => feed.kind === 'mqtt')
          .map((feed) => subscribe(runtime, network, feed, { ...DEFAULT_SETTINGS, ...settings })),
      ),
    );

export const startSubscriber = subscriberWith({});
