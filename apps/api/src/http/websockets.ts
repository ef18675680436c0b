import websocket from '@fastify/websocket';
import type { Api } from '../api.ts';

// Clients have nothing to say.
const MAX_INCOMING_BYTES = 1_024;
const GOING_AWAY = 1001;
const FAREWELL_MS = 1_000;

/** Comes before the guards: its own hook is what closes the socket of an upgrade that they refuse. */
export async function addWebSockets({ app }: Api): Promise<void> {
  await app.register(websocket, {
    options: { maxPayload: MAX_INCOMING_BYTES },
    async preClose() {
      for (const client of app.websocketServer.clients) {
        client.close(GOING_AWAY, 'The server is stopping.');
        setTimeout(() => client.terminate(), FAREWELL_MS).unref();
      }
    },
  });
}
