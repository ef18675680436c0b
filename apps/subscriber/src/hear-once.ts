import type { MqttFeed } from '@linepulse/config';
import { Connection } from './connection.ts';
import { DEFAULT_SETTINGS } from './settings.ts';

/** Whether a feed's broker sends a message within some seconds of subscribing. Throws if it cannot be subscribed to. */
export async function hearOnce(feed: MqttFeed, waitSeconds: number): Promise<boolean> {
  let connection: Connection | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const settings = { ...DEFAULT_SETTINGS, firstSilenceMs: waitSeconds * 1000 };
      connection = new Connection(feed, settings, {
        onMessage: () => resolve(true),
        onSubscribed() {},
        onFailure: reject,
        onSilence: () => resolve(false),
      });
      connection.listenTo(feed.topics);
    });
  } finally {
    await connection?.close();
  }
}
