import cors from '@fastify/cors';
import type { ServerConfig } from '@linepulse/config';
import type { FastifyRequest } from 'fastify';
import { API_ROOT, type Api } from '../api.ts';
import { Problem } from '../http/problems.ts';
import { isOwnHost, isOwnOrigin } from './hosts.ts';

const READS = ['GET', 'HEAD', 'OPTIONS'];

const HEADERS = {
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'strict-origin-when-cross-origin',
};

/** Checks every request, WebSocket upgrades included, before any route sees it. */
export async function addGuards({ app, runtime, token }: Api): Promise<void> {
  const { server } = runtime.config;
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    checkHost(request, server);
    checkOrigin(request, server);
    if (!READS.includes(request.method)) await token.demand(reply);
  });
  if (server.corsOrigins.length === 0) return;
  await app.register(cors, { origin: server.corsOrigins.includes('*') ? '*' : server.corsOrigins, methods: READS });
}

function checkHost({ host }: FastifyRequest, server: ServerConfig): void {
  if (isOwnHost(host, server)) return;
  const detail = `This server does not answer to the name "${host}". If it should, add it to server.allowedHosts.`;
  throw new Problem(403, 'unknown-host', detail);
}

function checkOrigin({ headers: { origin }, host, method, url }: FastifyRequest, server: ServerConfig): void {
  if (origin === undefined || isOwnOrigin(origin, host, server)) return;
  const isListed = server.corsOrigins.includes(origin) || server.corsOrigins.includes('*');
  if (isListed && READS.includes(method) && url.startsWith(`${API_ROOT}/`)) return;
  const detail = `Pages from ${origin} may not do this. A site listed in server.corsOrigins may read ${API_ROOT}.`;
  throw new Problem(403, 'foreign-origin', detail);
}
