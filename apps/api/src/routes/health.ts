import { whyNotReady } from '@linepulse/pipeline';
import { Registry } from 'prom-client';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { Problem } from '../http/problems.ts';
import { NETWORK_PATH, networkNamed, schemaOf, withNetworkParam } from '../http/route.ts';
import { healthOf, healthSchema } from '../status/health.ts';
import { collectMetrics } from '../status/metrics.ts';

const answers = { 'application/json': z.object({ status: z.literal('ok') }) };

export function addHealthRoutes(api: Api): void {
  const { app, runtime } = api;
  app.get(
    '/healthz',
    {
      schema: schemaOf(
        {
          operationId: 'checkAlive',
          summary: 'Whether the process is alive',
          description: 'For a liveness probe. It asks no service.',
        },
        answers,
      ),
    },
    () => ({
      status: 'ok',
    }),
  );

  const schema = schemaOf(
    {
      operationId: 'checkReady',
      summary: 'Whether Redis and PostgreSQL both answer, and take writes',
      description: 'For a readiness probe. If they do not, the answer is a 503 that says why.',
    },
    answers,
  );
  app.get('/readyz', { schema }, async () => {
    const reason = await whyNotReady(runtime);
    if (reason) throw new Problem(503, 'service-away', reason);
    return { status: 'ok' };
  });

  const spec = {
    operationId: 'getHealth',
    summary: 'Whether usable, fresh data is reaching the database, and if not, why',
    description: 'It answers 200 within seconds, even while Redis is away. Read `healthy`.',
  };
  const ofNetwork = { schema: schemaOf(withNetworkParam(spec), { 'application/json': healthSchema }) };
  // Unlike the network's other paths, this one answers without Redis.
  app.get(`${NETWORK_PATH}/health`, ofNetwork, (request) => healthOf(runtime, networkNamed(api, request)));

  const metricsSchema = schemaOf(
    {
      operationId: 'getMetrics',
      summary: 'Metrics of the whole installation, for Prometheus',
      description: 'They are read from Redis, so scrape any one replica.',
    },
    { 'text/plain': z.string() },
  );
  app.get('/metrics', { schema: metricsSchema }, async (_, reply) => {
    const registry = new Registry();
    await collectMetrics(runtime, registry);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
