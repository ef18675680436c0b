import { absentServices, isRedisConnected } from '@linepulse/pipeline';
import { Registry } from 'prom-client';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { unavailable } from '../http/problems.ts';
import { schemaOf } from '../http/route.ts';
import { collectMetrics } from '../status/metrics.ts';

const answers = { 'application/json': z.object({ status: z.literal('ok') }) };

export function addHealthRoutes({ app, runtime }: Api): void {
  app.get('/healthz', { schema: schemaOf({ summary: 'Whether the process is alive' }, answers) }, () => ({
    status: 'ok',
  }));

  const schema = schemaOf({ summary: 'Whether Redis and PostgreSQL both answer' }, answers);
  app.get('/readyz', { schema }, async () => {
    const absent = await absentServices(runtime);
    if (absent.length > 0) throw unavailable(absent);
    return { status: 'ok' };
  });

  const metricsSchema = schemaOf(
    { summary: 'Metrics of the whole installation, for Prometheus' },
    { 'text/plain': z.string() },
  );
  app.get('/metrics', { schema: metricsSchema }, async (_, reply) => {
    if (!isRedisConnected(runtime)) throw unavailable(['Redis']);
    const registry = new Registry();
    await collectMetrics(runtime, registry);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
