import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { FastifyAdapter } from '@bull-board/fastify';
import { QUEUE_NAMES } from '@linepulse/pipeline';
import type { Api } from '../api.ts';
import { answerErrors } from '../http/problems.ts';
import { BULL_BOARD_POLICY } from '../safety/content-policy.ts';
import { QUEUES_PATH } from '../safety/token.ts';

export async function addQueuePages({ app, runtime, token }: Api): Promise<void> {
  const serverAdapter = new FastifyAdapter().setBasePath(QUEUES_PATH);
  const queues = QUEUE_NAMES.map((name) => new BullMQAdapter(runtime.broker.queue(name)));
  createBullBoard({ queues, serverAdapter, options: { uiConfig: { boardTitle: 'Linepulse' } } });

  // The hooks belong to the routes, not to a path, so no other spelling of a URL gets round them.
  await app.register(async (admin) => {
    admin.addHook('onRoute', (route) => {
      route.schema = { ...route.schema, hide: true };
      // Bull Board's own handler would turn a refusal into a 500.
      route.errorHandler = answerErrors(runtime);
    });
    admin.addHook('onRequest', async (_, reply) => {
      if (token?.redeemLink(reply)) return reply;
      token?.demand(reply);
      reply.header('content-security-policy', BULL_BOARD_POLICY);
    });
    // A failed job keeps its error, which may quote anything.
    admin.addHook('onSend', async (_request, _reply, body) => (typeof body === 'string' ? runtime.redact(body) : body));
    await admin.register(serverAdapter.registerPlugin(), { prefix: QUEUES_PATH });
  });
}
