import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { API_ROOT, type Api } from '../api.ts';
import { notFound } from '../http/problems.ts';
import { REFERENCE_PATH } from '../reference/openapi.ts';
import { webAppPolicy } from '../safety/content-policy.ts';
import { QUEUES_PATH } from '../safety/token.ts';

const PAGE_WITHOUT_APP = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Linepulse</title>
<h1>Linepulse is running</h1>
<p>The web app has not been built. <code>npm start</code> builds it. Everything else works:</p>
<ul>
  <li><a href="${API_ROOT}/networks">Networks</a>
  <li><a href="${REFERENCE_PATH}">The API's reference</a>
  <li><a href="${QUEUES_PATH}">Queues</a>
  <li><a href="/metrics">Metrics</a>
</ul>
</html>`;

/** An id in one of the app's own URLs may look like a file name, so what the browser asks for decides. */
function isForPage({ method, url, headers }: FastifyRequest): boolean {
  if (!['GET', 'HEAD'].includes(method) || /^\/(api|admin|assets)(\/|\?|$)/.test(url)) return false;
  return headers.accept?.includes('text/html') || !/^[^?]*\.\w+(\?|$)/.test(url);
}

/** Serves the built app, and its first page for every URL that is the app's own. */
export async function addWebApp({ app, runtime, webRoot }: Api): Promise<void> {
  const policy = webAppPolicy(runtime.config.server.basemap);
  await app.register(fastifyStatic, { root: webRoot, serve: false, suppressWarning: true });

  function sendPage(reply: FastifyReply): void {
    if (existsSync(join(webRoot, 'index.html'))) reply.sendFile('index.html');
    else reply.type('text/html; charset=utf-8').send(PAGE_WITHOUT_APP);
  }

  app.get<{ Params: { '*': string } }>('/*', { schema: { hide: true } }, (request, reply) => {
    const file = request.params['*'];
    reply.header('content-security-policy', policy);
    if (file === '') return sendPage(reply);
    // The build names each asset by its content.
    reply.sendFile(file, file.startsWith('assets/') ? { maxAge: '1y', immutable: true } : {});
  });

  app.setNotFoundHandler((request, reply) => {
    if (isForPage(request)) return sendPage(reply.code(200).header('content-security-policy', policy));
    throw notFound(
      `There is no ${request.method} ${request.url.split('?')[0]}. ${API_ROOT}/openapi.json lists what there is.`,
    );
  });
}
