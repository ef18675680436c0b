import { configFor } from '@linepulse/config';
import type { Runtime } from '@linepulse/pipeline';
import { createServer } from '../server.ts';

/** The OpenAPI document, for the build. No route touches a service until it is asked, so this needs none. */
export async function openApiDocument() {
  const { app } = await createServer({ config: configFor([], {}) } as Runtime);
  await app.ready();
  const document = app.swagger();
  await app.close();
  return document;
}
