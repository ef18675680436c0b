/**
 * The subscriber role: listens to HFP feeds over MQTT, and appends their messages to each feed's inbox in batches,
 * once each. One replica holds each topic. A message is lost only while no connection is up, or counted as dropped.
 */

import { messageOf } from '@linepulse/base';
import type { MqttFeed, NetworkConfig } from '@linepulse/config';
import { every, type Running, together } from '@linepulse/engine';
import { HfpReader } from '@linepulse/formats/hfp';
import type { Role, Runtime } from '@linepulse/pipeline';
import { MessageBuffer } from './buffer.ts';
import { Connection } from './connection.ts';
import { Sender } from './sender.ts';
import { DEFAULT_SETTINGS, type Settings } from './settings.ts';
import { Status } from './status.ts';
import { AWAKE_EVERY_MS } from './stretches.ts';
import { TopicShare } from './topic-share.ts';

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

/** One replica's part in one feed: it listens to the topics that it holds, and sends on what it hears. */
function subscribe(runtime: Runtime, network: NetworkConfig, feed: MqttFeed, settings: Settings): Running {
  const { broker, clock, log } = runtime;
  const ref = { network: network.id, feed: feed.id };
  const name = `${network.id}/${feed.id}`;
  const buffer = new MessageBuffer(settings.maxBufferBytes);
  const status = new Status(runtime, ref);
  const sender = new Sender(runtime, ref, new HfpReader(network.timeZone), buffer, status);
  const share = new TopicShare(broker, ref, feed.topics, settings.leaseRoundMs);
  const connection = new Connection(feed, settings, {
    onMessage(topic, payload) {
      const nowMs = clock();
      status.stretches.heard(nowMs, buffer.add(nowMs, topic, payload));
    },
    onSubscribed: (topics) => status.subscribed(topics),
    onFailure: (error) => status.failed(error),
    onSilence: () => status.count('silent'),
  });

  const waking = setInterval(() => status.stretches.awake(clock()), AWAKE_EVERY_MS);

  /** When each topic was last known to be ours. While Redis is away nothing changes, and the buffer fills. */
  const heldAtMs = new Map<string, number>();
  const leasing = every(settings.leaseRoundMs, `Leasing the topics of ${name}`, log, async () => {
    const held = await share.renew();
    const nowMs = performance.now();
    for (const topic of held) heldAtMs.set(topic, nowMs);
    for (const [topic, atMs] of heldAtMs) if (nowMs - atMs > settings.handoverMs) heldAtMs.delete(topic);
    const topics = [...heldAtMs.keys()];
    connection.listenTo(topics);
    status.stretches.keepOnly(topics, clock());
  });

  let tickedAtMs = performance.now();
  const sending = every(settings.batchEveryMs, `Passing on the messages of ${name}`, log, async () => {
    status.takeDropped(buffer);
    if (buffer.size === 0 && heldAtMs.size === 0 && !status.stretches.hasEnded) return;
    // Batches tell the time too.
    if (buffer.size > 0) tickedAtMs = performance.now();
    await sender.send();
    if (!status.hasUnwritten && performance.now() - tickedAtMs < settings.tickEveryMs) return;
    tickedAtMs = performance.now();
    await sender.tick();
  });

  return {
    async stop() {
      await Promise.all([leasing.stop(), sending.stop()]);
      await connection.close();
      clearInterval(waking);
      try {
        status.takeDropped(buffer);
        await sender.flush();
        await share.release();
      } catch (error) {
        if (buffer.size > 0) log.error(`Feed ${name} stops with ${buffer.size} messages unsent: ${messageOf(error)}`);
      }
    },
  };
}
