import { every, type Running } from '@linepulse/engine';
import { type Clock, toSeconds } from '@linepulse/model';
import type { City } from '@linepulse/simulator';
import type { Logger } from '@linepulse/telemetry';
import { connectAsync } from 'mqtt';

const PUBLISH_EVERY_MS = 100;

/** Publishes a simulated city's HFP to an MQTT broker, each second as the clock reaches it. */
export async function publishCity(options: { city: City; url: string; clock: Clock; log: Logger }): Promise<Running> {
  const { city, url, clock, log } = options;
  const client = await connectAsync(url, { queueQoSZero: false }, false);
  client.on('error', (error) => log.debug(`The simulator's broker: ${error.message}`));
  let next = toSeconds(clock());
  const publishing = every(PUBLISH_EVERY_MS, 'Publishing the simulated city', log, async () => {
    const until = toSeconds(clock()) + 1;
    for (const { topic, payload } of city.hfpMessages(next, until)) client.publish(topic, payload);
    next = Math.max(next, until);
  });
  return {
    async stop() {
      await publishing.stop();
      await client.endAsync();
    },
  };
}
