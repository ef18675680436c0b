import swagger from '@fastify/swagger';
import websocket from '@fastify/websocket';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import manifest from '../../../../package.json' with { type: 'json' };
import { API_ROOT, type Api } from '../api.ts';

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

/** Describes every route that is added after it, from the schemas that check its requests. */
export async function addOpenApi({ app }: Api): Promise<void> {
  const info = { title: 'Linepulse', version: manifest.version, description: manifest.description };
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', info, servers: [{ url: '/' }] },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  app.get(`${API_ROOT}/openapi.json`, { schema: { hide: true } }, () => app.swagger());
}
