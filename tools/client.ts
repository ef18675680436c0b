// Makes `linepulse/client` from the API's OpenAPI document. It is built and never committed, so it cannot go stale.
import { mkdirSync, writeFileSync } from 'node:fs';
import { openApiDocument } from '@linepulse/api';
import openapiTypes, { astToString } from 'openapi-typescript';

const folder = new URL('../dist/client/', import.meta.url);
const types = astToString(await openapiTypes(JSON.stringify(await openApiDocument())));

mkdirSync(folder, { recursive: true });
writeFileSync(new URL('index.js', folder), "export { default as createClient } from 'openapi-fetch';\n");
writeFileSync(
  new URL('index.d.ts', folder),
  `import type { Client, ClientOptions } from 'openapi-fetch';
/** A client of Linepulse's API. Give it the server's address as \`baseUrl\`. */
export declare function createClient(options?: ClientOptions): Client<paths, Json>;
/** A list can also be CSV, which takes \`parseAs: 'text'\`. */
export type Json = 'application/json' | 'application/problem+json';
${types}`,
);
