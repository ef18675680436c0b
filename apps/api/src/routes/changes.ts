import { messageOf } from '@linepulse/base';
import { ENTITY_TYPES } from '@linepulse/model';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { NO_CURSOR, parseCursor } from '../changes/cursor.ts';
import { messageSchema } from '../changes/message.ts';
import { eventStreamSink, Outlet, type Sink, webSocketSink } from '../changes/outlet.ts';
import { Subscription } from '../changes/subscription.ts';
import { bbox, lines, parameter, someOf } from '../http/fields.ts';
import { Problem } from '../http/problems.ts';
import { NETWORK_PATH, networkAsked, schemaOf, type Values, withNetworkParam } from '../http/route.ts';

const QUERY = {
  entity: someOf(ENTITY_TYPES).optional(),
  line: lines.optional(),
  bbox: bbox.optional().describe('`west,south,east,north` in degrees. It narrows vehicles only.'),
  every: parameter('seconds from 0.1 to 30, such as 2 or 2s', (text) => {
    const seconds = Number(text.replace(/s$/, ''));
    return seconds >= 0.1 && seconds <= 30 ? seconds : undefined;
  })
    .optional()
    .describe('Deliver at most once in this many seconds, with only the latest message about each vehicle.'),
  cursor: z.string().optional().describe('The last one received. The `Last-Event-ID` header takes its place.'),
};
type StreamRequest = FastifyRequest<{ Querystring: Values<typeof QUERY> }>;

const SPEC = withNetworkParam({
  operationId: 'streamChanges',
  summary: 'The current state and then every change, over WebSocket or as server-sent events',
  description: 'Each message is one JSON object. A client that comes back with its last `cursor` misses nothing.',
  query: QUERY,
});

export function addChangeStream(api: Api): void {
  const { app, runtime, mirrors, streamLimits } = api;
  let clients = 0;

  async function serve(request: StreamRequest, sink: Sink): Promise<void> {
    // An EventSource comes back to the URL that it first had, so the header is the later word.
    const cursor = request.headers['last-event-id']?.toString() || request.query.cursor || undefined;
    const outlet = new Outlet(sink, streamLimits.stallMs, cursor && parseCursor(cursor) ? cursor : NO_CURSOR);
    clients++;
    try {
      const mirror = await mirrors.current(networkAsked(api, request));
      await new Subscription(runtime, mirror, outlet, request.query, streamLimits).run(cursor);
    } catch (error) {
      runtime.log.warn(`A client of the change stream was cut off: ${messageOf(error)}`);
      outlet.cutOff('The server could not read the stream.');
    } finally {
      clients--;
    }
  }

  app.route<{ Querystring: Values<typeof QUERY> }>({
    method: 'GET',
    url: `${NETWORK_PATH}/changes`,
    schema: schemaOf(SPEC, { 'text/event-stream': messageSchema }),
    exposeHeadRoute: false,
    // Until the stream begins, a refusal can still be a problem with a status.
    async preHandler(request) {
      networkAsked(api, request);
      if (clients < streamLimits.clients) return;
      throw new Problem(503, 'too-many-clients', `This process already streams to ${clients} clients. Run another.`);
    },
    handler: (request, reply) => serve(request, eventStreamSink(reply)),
    wsHandler: (socket, request) => serve(request, webSocketSink(socket, request.socket)),
  });
}
