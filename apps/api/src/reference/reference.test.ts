import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { openApiDocument } from './document.ts';
import examples from './examples.json' with { type: 'json' };
import { operationsOf } from './openapi.ts';

const document = JSON.parse(JSON.stringify(await openApiDocument()));
const operations = operationsOf(document);
const ajv = new Ajv2020({ strict: false, allErrors: true, formats: { 'date-time': /^[\d-]{10}T[\d:.]+Z$/ } });

it('gives each path a name of its own, and keeps no example of a path that has gone', () => {
  const names = operations.map(({ operationId }) => operationId);
  expect(names.filter((name) => !/^[a-z][A-Za-z]+$/.test(name ?? ''))).toEqual([]);
  expect(new Set(names).size).toBe(names.length);
  expect(names).toEqual(expect.arrayContaining(Object.keys(examples)));
});

it.each(operations)('describes $operationId, with an example that fits its schema', ({ description, responses }) => {
  expect(description).toMatch(/\.$/);
  const [{ schema, example } = { schema: {} }] = Object.values(responses[200].content);
  // Bytes cannot be shown.
  if (schema.format === 'binary') return;
  ajv.validate({ ...schema, components: document.components }, example);
  expect(ajv.errors).toBeNull();
  expect(example).not.toMatchObject({ data: [] });
});
