import { fileURLToPath } from 'node:url';
import type { Runtime } from '@linepulse/pipeline';
import { fastify } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import type { Api } from './api.ts';
import { STREAM_LIMITS } from './changes/limits.ts';
import { Outlooks } from './departures/outlooks.ts';
import { answerErrors, invalidRequest, sendProblem } from './http/problems.ts';
import { addWebSockets } from './http/websockets.ts';
import { Mirrors } from './live/mirrors.ts';
import { addOpenApi } from './reference/openapi.ts';
import { ROUTES } from './routes/index.ts';
import { addGuards } from './safety/guards.ts';
import { AdminToken } from './safety/token.ts';

const WEB_ROOT = fileURLToPath(new URL('../../../dist/apps/web', import.meta.url));

// A trip's key holds ids from a feed, and stands in a path.
const MAX_PATH_PART_LENGTH = 4_096;

/** The whole server, not yet listening. */
export async function createServer(
  runtime: Runtime,
  { webRoot = WEB_ROOT, streamLimits = STREAM_LIMITS } = {},
): Promise<Api> {
  const app = fastify({
    forceCloseConnections: true,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: MAX_PATH_PART_LENGTH },
    frameworkErrors: (_error, _request, reply) => void sendProblem(reply, invalidRequest('The URL is malformed.')),
  });
  app.setValidatorCompiler(validatorCompiler);
  // The compiler has checked each answer against its schema; doing it again would double the cost of a long list.
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler(answerErrors(runtime));

  const mirrors = new Mirrors(runtime);
  const api = {
    app,
    runtime,
    mirrors,
    outlooks: new Outlooks(runtime, mirrors),
    token: new AdminToken(runtime),
    webRoot,
    streamLimits,
  };
  app.addHook('onClose', async () => api.outlooks.stop());
  app.addHook('onClose', () => api.mirrors.stop());
  await addWebSockets(api);
  await addGuards(api);
  await addOpenApi(api);
  for (const addRoutes of ROUTES) await addRoutes(api);
  return api;
}
