import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { Aedes } from 'aedes';
import { createWebSocketStream, WebSocketServer } from 'ws';
import type { Certificate } from './certificates.ts';

export interface MqttBrokerOptions {
  scheme?: 'mqtt' | 'mqtts' | 'ws' | 'wss';
  /** For `mqtts` and `wss`. */
  certificate?: Certificate;
  login?: { username: string; password: string };
}

export interface MqttBroker {
  url: string;
  aedes: Aedes;
  /** The topic filters of each connected client. */
  subscriptions(): string[][];
  publish(messages: Iterable<{ topic: string; body: string }>): Promise<void>;
  dropClients(): void;
  close(): Promise<void>;
}

function serverFor(aedes: Aedes, { scheme = 'mqtt', certificate }: MqttBrokerOptions): Server {
  const tls = { key: certificate?.key, cert: certificate?.cert };
  if (scheme === 'mqtt') return createServer({ noDelay: true }, aedes.handle);
  if (scheme === 'mqtts') return createTlsServer(tls, aedes.handle);
  const server = scheme === 'ws' ? createHttpServer() : createHttpsServer(tls);
  new WebSocketServer({ server }).on('connection', (socket) => aedes.handle(createWebSocketStream(socket)));
  return server;
}

/** A real MQTT broker on a free port of loopback. */
export async function startMqttBroker(options: MqttBrokerOptions = {}): Promise<MqttBroker> {
  const { scheme = 'mqtt', login } = options;
  // HFP topics have more levels than aedes allows by default.
  const aedes = await Aedes.createBroker({ maxTopicLevels: 32 });
  aedes.authenticate = (_client, username, password, done) =>
    done(null, !login || (username === login.username && password?.toString() === login.password));

  const filters = new Map<string, string[]>();
  aedes.on('subscribe', (added, { id }) =>
    filters.set(id, [...(filters.get(id) ?? []), ...added.map(({ topic }) => topic)]),
  );
  aedes.on('unsubscribe', (removed, { id }) =>
    filters.set(id, filters.get(id)?.filter((topic) => !removed.includes(topic)) ?? []),
  );
  aedes.on('clientDisconnect', ({ id }) => filters.delete(id));

  const sockets = new Set<Socket>();
  const server = serverFor(aedes, options).on('connection', (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const publishOne = promisify(aedes.publish.bind(aedes));
  const dropClients = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    aedes,
    subscriptions: () => [...filters.values()].filter((topics) => topics.length > 0),
    async publish(messages) {
      for (const { topic, body } of messages) {
        await publishOne({ cmd: 'publish', topic, payload: Buffer.from(body), qos: 0, dup: false, retain: false });
      }
    },
    dropClients,
    async close() {
      server.close();
      dropClients();
      await new Promise<void>((resolve) => aedes.close(resolve));
    },
  };
}
