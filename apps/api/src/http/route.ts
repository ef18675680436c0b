import type { NetworkConfig } from '@linepulse/config';
import { isRedisConnected, networkOf } from '@linepulse/pipeline';
import type { FastifyReply, FastifyRequest, FastifySchema } from 'fastify';
import { z } from 'zod';
import { API_ROOT, type Api } from '../api.ts';
import { notFound, PROBLEM_TYPE, problemSchema, unavailable } from './problems.ts';

export type Shape = Record<string, z.ZodType>;
export type Values<Fields extends Shape> = { [Name in keyof Fields]: z.output<Fields[Name]> };

export interface RouteSpec<Query extends Shape, Params extends Shape> {
  /** Names the path in generated clients, and its example in `reference/examples.json`. */
  operationId?: string;
  summary: string;
  description?: string;
  /** Any other parameter is refused. */
  query?: Query;
  /** One for each `:name` in the path. */
  params?: Params;
}

export interface Asked<Query extends Shape, Params extends Shape> {
  query: Values<Query>;
  params: Values<Params>;
  reply: FastifyReply;
  /** Fires when the client has gone. Long work should check it. */
  signal: AbortSignal;
}

export type AskedOfNetwork<Query extends Shape, Params extends Shape> = Asked<Query, Params> & {
  network: NetworkConfig;
};

/** @param answers a schema for each media type that a success can have */
export function schemaOf(spec: RouteSpec<Shape, Shape>, answers: Shape): FastifySchema {
  const { operationId, summary, description, query = {}, params } = spec;
  const known = Object.keys(query).join(', ') || 'none';
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === 'unrecognized_keys'
      ? `Unknown parameter ${issue.keys.join(', ')}; this path takes ${known}`
      : undefined;
  const content = Object.fromEntries(Object.entries(answers).map(([type, schema]) => [type, { schema }]));
  return {
    operationId,
    summary,
    description,
    querystring: z.strictObject(query, { error }),
    ...(params && { params: z.object(params) }),
    response: {
      200: { description: summary, content },
      default: { description: 'What went wrong', content: { [PROBLEM_TYPE]: { schema: problemSchema } } },
    },
  };
}

/** Fastify has checked the request against the schemas that give these types. */
export function askedBy<Query extends Shape, Params extends Shape>(reply: FastifyReply): Asked<Query, Params> {
  const gone = new AbortController();
  reply.raw.once('close', () => gone.abort());
  const { query, params } = reply.request as FastifyRequest<{ Querystring: never; Params: never }>;
  return { query: query as Values<Query>, params: params as Values<Params>, reply, signal: gone.signal };
}

/** Adds to the `Vary` header, which may name the origin already. */
export const varyBy = (reply: FastifyReply, header: string): FastifyReply =>
  reply.header('vary', [reply.getHeader('vary') ?? [], header].flat().join(', '));

export const NETWORK_PATH = `${API_ROOT}/networks/:network`;

export const withNetworkParam = <Spec extends RouteSpec<Shape, Shape>>(spec: Spec) => ({
  ...spec,
  params: {
    network: z.string().describe("The network's id. If there is only one, `default` names it too."),
    ...spec.params,
  },
});

/** The network that a request's path names. A sole network is also `default`, so one URL suits any city. */
export function networkNamed({ runtime }: Api, request: FastifyRequest): NetworkConfig {
  const { network: id } = request.params as { network: string };
  const { networks } = runtime.config;
  const network = id === 'default' && networks.length === 1 ? networks[0] : networkOf(runtime, id);
  if (!network) throw notFound(`There is no network "${id}". ${API_ROOT}/networks lists them.`);
  return network;
}

/** The same, for an answer that needs Redis. */
export function networkAsked(api: Api, request: FastifyRequest): NetworkConfig {
  const network = networkNamed(api, request);
  if (!isRedisConnected(api.runtime)) throw unavailable(['Redis']);
  return network;
}

/** The ids of a network's feeds, or the one that a request names. */
export function feedsAsked({ feeds }: NetworkConfig, named: string | undefined): string[] {
  const ids = feeds.map(({ id }) => id).filter((id) => (named ?? id) === id);
  if (named !== undefined && ids.length === 0) throw notFound(`The network has no feed "${named}".`);
  return ids;
}

/** Adds `GET /api/v1/networks/{network}/<path>`. For a list, use `listRoute`. */
export function networkRoute<Answer extends z.ZodType, Query extends Shape, Params extends Shape>(
  api: Api,
  path: string,
  spec: RouteSpec<Query, Params> & {
    response: Answer;
    /** JSON unless it says otherwise. */
    mediaType?: string;
    answer(asked: AskedOfNetwork<Query, Params>): Promise<z.output<Answer> | FastifyReply>;
  },
): void {
  const { mediaType = 'application/json', response } = spec;
  const schema = schemaOf(withNetworkParam(spec), { [mediaType]: response });
  api.app.get(path ? `${NETWORK_PATH}/${path}` : NETWORK_PATH, { schema }, async (request, reply) => {
    const network = networkAsked(api, request);
    return spec.answer({ ...askedBy<Query, Params>(reply.type(mediaType)), network });
  });
}
