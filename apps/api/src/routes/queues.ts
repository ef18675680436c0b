import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { FastifyAdapter } from '@bull-board/fastify';
import { QUEUE_NAMES } from '@linepulse/pipeline';
import type { Api } from '../api.ts';
import { answerErrors } from '../http/problems.ts';
import { BULL_BOARD_POLICY } from '../safety/content-policy.ts';
import { QUEUES_PATH } from '../safety/token.ts';
import { TOKEN_PAGE } from '../safety/token-page.ts';

export async function addQueuePages({ app, runtime, token }: Api): Promise<void> {
  const serverAdapter = new FastifyAdapter().setBasePath(QUEUES_PATH);
  const board = createBullBoard({ queues: [], serverAdapter, options: { uiConfig: { boardTitle: 'Linepulse' } } });

  // The hooks belong to the routes, not to a path, so no other spelling of a URL gets round them.
  await app.register(async (admin) => {
    admin.addHook('onRoute', (route) => {
      route.schema = { ...route.schema, hide: true };
      // Bull Board's own handler would turn a refusal into a 500.
      route.errorHandler = answerErrors(runtime);
    });
    admin.addHook('onRequest', async (request, reply) => {
      if (await token.redeemLink(reply)) return reply;
      if (request.headers.accept?.includes('text/html') && !(await token.isCarriedBy(request))) {
        return reply.code(401).header('www-authenticate', 'Bearer').type('text/html; charset=utf-8').send(TOKEN_PAGE);
      }
      await token.demand(reply);
      reply.header('content-security-policy', BULL_BOARD_POLICY);
      // The queues come and go with the processes that share the work.
      const queues = await Promise.all(QUEUE_NAMES.map((name) => runtime.broker.queuesOf(name)));
      board.replaceQueues(queues.flat().map((queue) => new BullMQAdapter(queue)));
    });
    await admin.register(serverAdapter.registerPlugin(), { prefix: QUEUES_PATH });
  });
}
