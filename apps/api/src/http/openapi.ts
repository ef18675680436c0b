import swagger from '@fastify/swagger';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import manifest from '../../../../package.json' with { type: 'json' };
import { API_ROOT, type Api } from '../api.ts';

/** Describes every route that is added after it, from the schemas that check its requests. */
export async function addOpenApi({ app }: Api): Promise<void> {
  const info = { title: 'Linepulse', version: manifest.version, description: manifest.description };
  await app.register(swagger, {
    openapi: { openapi: '3.1.0', info, servers: [{ url: '/' }] },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  app.get(`${API_ROOT}/openapi.json`, { schema: { hide: true } }, () => app.swagger());
}
