import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { load, MINIMAL } from '@linepulse/tools/testing/config';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { type Shape, shapeOf } from './keys.ts';
import { loadPreset, presetNames, presetText } from './presets.ts';
import { redactorFor } from './redact.ts';
import { jsonSchema } from './schema.ts';

const inPackage = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const SCHEMA_PATH = inPackage('linepulse.schema.json');
const PRESETS = ['boston', 'helsinki', 'netherlands'];
const manual = readFileSync(inPackage('docs/reference/configuration.md'), 'utf8');
const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text = '']) =>
  /^networks:/m.test(text) ? text : MINIMAL + text,
);

describe('presets', () => {
  it('are listed, and an unknown name is answered with the list', () => {
    expect(presetNames()).toEqual(PRESETS);
    expect(() => presetText('../package')).toThrow(
      expect.objectContaining({ advice: `Choose from ${PRESETS.join(', ')}.` }),
    );
  });

  it.each(PRESETS)('%s needs no key, gives credit and polls politely', (name) => {
    const config = loadPreset(name, {});
    const [network] = config.networks;
    expect(network).toMatchObject({ id: 'default', credit: expect.any(String), gtfs: { headers: {} } });
    const intervals = network?.feeds.flatMap((feed) => (feed.kind === 'http' ? (feed.intervalSeconds ?? 0) : []));
    expect(Math.min(...(intervals ?? [0]))).toBeGreaterThanOrEqual(10);
    expect(redactorFor(config)(presetText(name))).toBe(presetText(name));
  });
});

describe('linepulse.schema.json', () => {
  it('is current (run vitest with --update to write it)', async () => {
    await expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot(SCHEMA_PATH);
  });

  it('accepts the presets and the manual, and refuses an unknown key', () => {
    const schema = z.fromJSONSchema(JSON.parse(readFileSync(SCHEMA_PATH, 'utf8')));
    for (const text of [...PRESETS.map(presetText), ...examples]) {
      expect(schema.safeParse(parse(text, { merge: true })).error).toBeUndefined();
    }
    expect(schema.safeParse(parse(`${MINIMAL}server: { prot: 80 }`)).success).toBe(false);
  });
});

describe('docs/reference/configuration.md', () => {
  it('has examples that load', () => {
    expect(examples.length).toBeGreaterThan(1);
    for (const text of examples) expect(load(text, { HARBOUR_KEY: 'k-123' }).networks).not.toHaveLength(0);
  });

  it('names every key', () => {
    const keysOf = (shape: Shape): string[] =>
      shape.entry ? keysOf(shape.entry) : [...(shape.keys ?? [])].flatMap(([key, inner]) => [key, ...keysOf(inner)]);
    expect(keysOf(shapeOf(jsonSchema())).filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
  });
});
