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
  app.get('/healthz', { schema: schemaOf({ summary: 'Whether the process is alive' }, answers) }, () => ({
    status: 'ok',
  }));

  const schema = schemaOf({ summary: 'Whether Redis and PostgreSQL both answer, and take writes' }, answers);
  app.get('/readyz', { schema }, async () => {
    const reason = await whyNotReady(runtime);
    if (reason) throw new Problem(503, 'service-away', reason);
    return { status: 'ok' };
  });

  const spec = { summary: 'Whether usable, fresh data is reaching the database, and if not, why' };
  const ofNetwork = { schema: schemaOf(withNetworkParam(spec), { 'application/json': healthSchema }) };
  // Unlike the network's other paths, this one answers without Redis.
  app.get(`${NETWORK_PATH}/health`, ofNetwork, (request) => healthOf(runtime, networkNamed(api, request)));

  const metricsSchema = schemaOf(
    { summary: 'Metrics of the whole installation, for Prometheus' },
    { 'text/plain': z.string() },
  );
  app.get('/metrics', { schema: metricsSchema }, async (_, reply) => {
    const registry = new Registry();
    await collectMetrics(runtime, registry);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
