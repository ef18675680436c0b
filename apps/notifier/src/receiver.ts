import { createHash } from 'node:crypto';
import type { NetworkConfig, WebhookConfig } from '@linepulse/config';
import { readStream } from '@linepulse/engine';
import type { Broker, Runtime } from '@linepulse/pipeline';

/** One webhook, as one network speaks to it. */
export interface Receiver extends WebhookConfig {
  /** Stands for the URL in Redis and in jobs. */
  id: string;
  /** Stands for it in logs and errors. Even a URL's host may be a secret. */
  name: string;
  network: NetworkConfig;
  /** Hash: what it has been told. */
  stateKey: string;
  /** Stream: the messages that it has not taken, oldest first. */
  messagesKey: string;
}

export function receiversOf({ config, broker }: Runtime, networkId: string): Receiver[] {
  const network = config.networks.find(({ id, origin }) => id === networkId && origin !== 'replay');
  if (!network) return [];
  return config.notify.map((webhook, index) => {
    const id = createHash('sha256').update(webhook.url).digest('hex').slice(0, 12);
    const stateKey = broker.keys(networkId).named(`webhook:${id}`);
    return { ...webhook, id, name: `Webhook ${index + 1}`, network, stateKey, messagesKey: `${stateKey}:messages` };
  });
}

export async function oldestMessage({ redis }: Broker, { messagesKey }: Receiver) {
  const [entry] = await readStream(redis, messagesKey, null, { maxEntries: 1 });
  if (!entry) return null;
  const [id = '', type = '', madeAtMs, body = ''] = entry.values.map(String);
  return { entryId: entry.id, id, type, madeAtMs: Number(madeAtMs), body };
}

/** The fields of a stream entry, in the order in which `oldestMessage` reads them. */
export const entryFields = (message: { id: string; type: string; madeAtMs: number; body: string }) =>
  (['id', 'type', 'madeAtMs', 'body'] as const).flatMap((name) => [name, message[name]]);
