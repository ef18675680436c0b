import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import manifest from '../../../../package.json' with { type: 'json' };
import { API_ROOT, type Api } from '../api.ts';
import { REFERENCE_POLICY } from '../safety/content-policy.ts';
import examples from './examples.json' with { type: 'json' };

export const REFERENCE_PATH = '/api/docs';

const DESCRIPTION = `${manifest.description}.

Times are ISO 8601 in UTC, delays are seconds with late positive, speeds are metres a second, and \`null\` is unknown.
A list comes in pages: pass its \`next\` as \`cursor\`, with the same parameters, until it is \`null\`.`;

export interface Operation {
  operationId: string;
  description?: string;
  responses: { 200: { content: Record<string, { schema: { format?: string }; example?: unknown }> } };
}

export const operationsOf = ({ paths }: { paths?: object }): Operation[] =>
  Object.values(paths ?? {}).flatMap((methods) => Object.values<Operation>(methods));

/** An example is of its operation's first media type. */
function withExamples<Document extends { paths?: object }>(document: Document): Document {
  for (const { operationId, responses } of operationsOf(document)) {
    const [answer] = Object.values(responses[200].content);
    if (answer) answer.example = Reflect.get(examples, operationId);
  }
  return document;
}

/** Describes every route that is added after it, from the schemas that check its requests. */
export async function addOpenApi({ app }: Api): Promise<void> {
  const info = { title: 'Linepulse', version: manifest.version, description: DESCRIPTION };
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', info, servers: [{ url: '/' }] },
    transform: jsonSchemaTransform,
    transformObject: (document) => withExamples(jsonSchemaTransformObject(document)),
  });
  app.get(`${API_ROOT}/openapi.json`, { schema: { hide: true } }, () => app.swagger());
  await app.register(swaggerUi, {
    routePrefix: REFERENCE_PATH,
    staticCSP: REFERENCE_POLICY,
    theme: { title: 'Linepulse API' },
    uiConfig: { layout: 'BaseLayout', deepLinking: true, displayOperationId: true },
  });
}
