import { isRedisConnected } from '@linepulse/pipeline';
import { Registry } from 'prom-client';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { unavailable } from '../http/problems.ts';
import { schemaOf } from '../http/route.ts';
import { collectMetrics } from '../status/metrics.ts';

export function addMetricsRoute({ app, runtime }: Api): void {
  const schema = schemaOf(
    { summary: 'Metrics of the whole installation, for Prometheus' },
    { 'text/plain': z.string() },
  );
  app.get('/metrics', { schema }, async (_, reply) => {
    if (!isRedisConnected(runtime)) throw unavailable(['Redis']);
    const registry = new Registry();
    await collectMetrics(runtime, registry);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
