import { absentServices } from '@linepulse/pipeline';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { unavailable } from '../http/problems.ts';
import { schemaOf } from '../http/route.ts';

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
}
