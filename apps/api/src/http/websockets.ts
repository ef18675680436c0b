import websocket from '@fastify/websocket';
import type { Api } from '../api.ts';

// Clients have nothing to say.
const MAX_INCOMING_BYTES = 1_024;

/** Comes before the guards: its own hook is what closes the socket of an upgrade that they refuse. */
export async function addWebSockets({ app }: Api): Promise<void> {
  await app.register(websocket, { options: { maxPayload: MAX_INCOMING_BYTES } });
}
