import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface TcpGate {
  /** The server's URL, by way of the gate. */
  url: string;
  /** Drops every connection, and each new one until `open`. */
  cut(): void;
  open(): void;
  /** New connections go to another server, and open ones stay where they are. */
  pointAt(serverUrl: string): void;
  close(): void;
}

/** Stands in front of a server on loopback, so that a test can take it away and bring it back. */
export async function startTcpGate(serverUrl: string): Promise<TcpGate> {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let isOpen = true;
  const server = createServer({ noDelay: true }, (client) => {
    if (!isOpen) return client.destroy();
    const upstream = connect({ ...target, noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from);
      from
        .on('error', () => to.destroy())
        .on('close', () => sockets.delete(from) && to.destroy())
        .pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const cut = () => {
    isOpen = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: url.href,
    cut,
    open() {
      isOpen = true;
    },
    pointAt(next) {
      target.port = Number(new URL(next).port);
    },
    close() {
      cut();
      server.close();
    },
  };
}
