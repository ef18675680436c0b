import { load, MINIMAL, refusal } from '@linepulse/tools/testing/config';
import { expect, it } from 'vitest';
import { redactorFor } from './redact.ts';

const KEY = Buffer.alloc(24, 'linepulse').toString('base64');
const URL = 'https://hooks.example.org/services/quince';
const withHook = (more = '', secret = `whsec_${KEY}`) =>
  `${MINIMAL}notify:\n  - url: ${URL}\n    secret: ${secret}\n${more}`;

it('tells a webhook of feeds, and of delays from ten minutes, unless it says otherwise', () => {
  expect(load(MINIMAL).notify).toEqual([]);
  expect(load(withHook()).notify).toEqual([
    { url: URL, secret: `whsec_${KEY}`, on: ['feed', 'delay'], delaySeconds: 600 },
  ]);
  expect(load(withHook('    on: delay\n    delay: 90s\n')).notify).toMatchObject([{ on: ['delay'], delaySeconds: 90 }]);
});

it.each([
  [withHook('', 'quince'), 'openssl rand'],
  [withHook('', ''), 'is missing'],
  [withHook('    on: [trips]\n'), 'Write feed or delay'],
  [withHook('    delay: 10\n'), 'with its unit'],
  [withHook(`  - { url: "${URL}", secret: ${KEY} }\n`), 'same url twice'],
  [withHook('retention: { windows: off }\n'), 'Keep windows'],
])('refuses a mistake without repeating a secret (%#)', (text, advice) => {
  expect(refusal(text)).toContain(advice);
  expect(refusal(text)).not.toContain('quince');
});

it("hides a webhook's URL, its parts and its secret", () => {
  expect(redactorFor(load(withHook()))(`${URL}, quince, ${KEY}`)).toBe('***, ***, ***');
});
