import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { candidates, ensureProgram, type Program, startChild } from '@linepulse/services';
import { connectAsync } from 'mqtt';
import { freePort } from '../../testing/services/ports.ts';
import { scratchFolder } from '../harness/cache.ts';
import type { Defer } from '../harness/report.ts';

const MOSQUITTO: Program = {
  name: 'Mosquitto',
  packages: { brew: ['mosquitto'], apt: ['mosquitto'] },
  find: async (folders) => candidates([...folders, '/usr/sbin'], ['mosquitto'])[0],
};

export interface Mosquitto {
  url: string;
  /** Sends MQTT packets that were made beforehand. They may be cut anywhere. */
  send(packets: Buffer): void;
}

/** A broker on loopback that queues without limit, so that any loss is ours. */
export async function startMosquitto(defer: Defer): Promise<Mosquitto> {
  const log = { debug() {}, info: console.error, warn: console.error };
  const command = await ensureProgram(MOSQUITTO, { log, env: process.env });
  const [port, settings] = [await freePort(), join(scratchFolder(defer), 'mosquitto.conf')];
  writeFileSync(settings, `listener ${port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\n`);
  const url = `mqtt://127.0.0.1:${port}`;
  // No pings: one could land in the middle of a packet.
  const connect = () => connectAsync(url, { keepalive: 0, reconnectPeriod: 0 }, false);
  const isReady = () =>
    connect().then(
      (client) => Boolean(client.end(true)),
      () => false,
    );
  const broker = await startChild({ name: 'Mosquitto', command, args: ['-c', settings], isReady });
  defer(() => broker.stop());
  const publisher = await connect();
  defer(() => publisher.endAsync(true));
  return { url, send: (packets) => void publisher.stream.write(packets) };
}
