import { load, withFeed } from '@linepulse/tools/testing/config';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { configFor } from './load.ts';
import { redactorFor } from './redact.ts';
import { displayAddress } from './url-keys.ts';

const ROOT = 'https://example.org';
const forUrl = (location: string) => redactorFor([{ location, headers: {} }]);
const forHeaders = (headers: Record<string, string>) => redactorFor([{ location: ROOT, headers }]);

describe('redactorFor', () => {
  it.each([
    [{ 'x-api-key': 'k-123' }, 'k-123'],
    [{ 'x-anything': 'hunter' }, 'hunter'],
    [{ Authorization: 'Bearer abc.def' }, 'abc.def'],
    [{ Authorization: 'Token token="abc.def"' }, 'abc.def'],
    [{ Authorization: 'Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==' }, 'open sesame'],
    [{ Cookie: 'a=1; sid=f00d' }, 'f00d'],
  ])('removes what %o holds', (headers, secret) => {
    expect(forHeaders(headers)(`The key ${secret} is wrong.`)).toBe('The key *** is wrong.');
  });

  it.each([
    ['https://ann:p%40ss@example.org/', 'p@ss'],
    [`${ROOT}/?api_key=hunter`, 'hunter'],
    [`${ROOT}/?k=k-123`, 'k-123'],
    [`${ROOT}/?key=a%2Bb%2Fc%3D`, 'a+b/c='],
    [`${ROOT}/?c2VjcmV0IQ==`, 'c2VjcmV0IQ=='],
    [`${ROOT}/9f2c41d07be3/trips.pb`, '9f2c41d07be3'],
    [`${ROOT}/rt/123e4567-e89b-12d3-a456-426614174000.pb`, '123e4567-e89b-12d3-a456-426614174000'],
    [`${ROOT}/key/hunter/trips`, 'hunter'],
    [`${ROOT}/v1/swordfish/trips.pb`, 'swordfish'],
    [`${ROOT}/gtfs/BlueHarbour.zip`, 'BlueHarbour'],
    [`${ROOT}/trips?k=open-sesame`, 'open-sesame'],
    [`${ROOT}/trips?swordfish`, 'swordfish'],
  ])('removes what %s holds', (url, secret) => {
    expect(forUrl(url)(`The key ${secret} is wrong.`)).toBe('The key *** is wrong.');
  });

  it('removes the secrets of a config and its services', () => {
    const text = withFeed(`url: ${ROOT}/\${PLACE}/trips.pb`, `interval: \${INTERVAL}`);
    const mqtt = '      buses: { url: "mqtt://example.org", username: ann-b, password: swordfish }\n';
    const env = {
      PLACE: 'plain',
      INTERVAL: '20s',
      LINEPULSE_TOKEN: 'let-me-in',
      REDIS_URL: 'redis+sentinel://:r3d%21s@a:26379,b:26379/main?sentinelPassword=other',
      DATABASE_URL: 'postgres://db/linepulse?password=tusk',
    };
    const redact = redactorFor(load(text + mqtt, env));
    expect(redact('plain ann-b swordfish let-me-in r3d!s other tusk in 20s')).toBe(`${'*** '.repeat(7)}in 20s`);
  });

  it('leaves ordinary text alone', () => {
    const location = `${ROOT}/gtfs-rt-v2/TripUpdates.pb?format=json&agency=1&key=art`;
    const redact = redactorFor([{ location, headers: { Accept: 'application/x-protobuf', 'X-Api-Version': '2.0' } }]);
    const text = 'Expected application/x-protobuf 2.0 at the start of /gtfs-rt-v2/TripUpdates.pb, got 1 json body.';
    expect(redact(text)).toBe(text);
    expect(redact(`GET ${location}.`)).toBe(`GET ${ROOT}/gtfs-rt-v2/TripUpdates.pb?format=***&agency=***&key=***.`);
    expect(redactorFor([])(text)).toBe(text);
  });

  it("leaves the words of an address that are a network's id, or that keep a log line JSON", () => {
    const redact = redactorFor(load(withFeed(`url: ${ROOT}/example/trips/level/swordfish?debug=true`), {}));
    const line = '{"level":"info","msg":"example.org, trips: no swordfish","ok":true}';
    expect(redact(line)).toBe(line.replace('swordfish', '***'));
  });

  it('hides a password that is also the user name only in its URL', () => {
    const redact = redactorFor(configFor([], { DATABASE_URL: 'postgres://linepulse:linepulse@db/linepulse' }));
    expect(redact('Run linepulse on postgres://linepulse:linepulse@db')).toBe('Run linepulse on postgres://***@db');
  });

  it.each([
    ['the Redis password', withFeed(`url: ${ROOT}`), { REDIS_URL: 'redis://:admin@cache' }],
    ['the token', withFeed(`url: ${ROOT}`), { LINEPULSE_TOKEN: 'admin' }],
    ["a feed's user", withFeed('url: https://admin:swordfish@example.org'), {}],
    ["a broker's user", withFeed('url: mqtt://example.org', 'username: admin'), {}],
  ])('hides a common word that is %s only where it stands as a credential', (_, text, env) => {
    const redact = redactorFor(load(text, env));
    const sentence = 'Ask the admin of admin.example.org, or open /admin/queues.';
    expect(redact(sentence)).toBe(sentence);
    expect(redact('redis://:admin@cache mqtt://admin:x@host ?token=admin Bearer admin {"password":"admin"}')).toBe(
      'redis://:***@cache mqtt://***:x@host ?token=*** Bearer *** {"password":"***"}',
    );
  });

  it("leaves a small number that is a header's value in sentences, unless it is a key", () => {
    const sentence = '127.0.0.1:1000 sent 1000 trips.';
    expect(forHeaders({ 'x-page-size': '1000' })(sentence)).toBe(sentence);
    expect(forHeaders({ 'x-api-key': '1000' })('Who is 1000?')).toBe('Who is ***?');
  });

  it('removes a secret however it is escaped', () => {
    const html = (text: string) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
    const json = (text: string) => JSON.stringify(text).slice(1, -1);
    const encodings = [
      (text: string) => text,
      encodeURIComponent,
      (text: string) => encodeURIComponent(encodeURIComponent(text)),
      (text: string) => new URLSearchParams({ q: text }).toString().slice(2),
      html,
      (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;'),
      json,
      (text: string) => json(json(text)),
      (text: string) => json(text).replaceAll('/', '\\/').replaceAll('&', '\\u0026'),
    ];
    const secrets = fc.string({ unit: fc.constantFrom(...'aZ09 &<>"\'/\\+=%.*$([é😀'), minLength: 4, maxLength: 30 });
    fc.assert(
      fc.property(secrets, (middle) => {
        const secret = `k-${middle}-z`;
        const redact = forHeaders({ key: secret });
        for (const encode of encodings) expect(redact(`«${encode(secret)}»`)).toBe('«***»');
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it('copes with the keys of 2,000 feeds and with the longest value allowed', () => {
    const sources = Array.from({ length: 2_000 }, (_, n) => ({ location: `${ROOT}/?key=k${n}-a/b+c`, headers: {} }));
    const long = 'ab-/'.repeat(2_048);
    const redact = redactorFor([...sources, { location: ROOT, headers: { key: long } }]);
    expect(redact(`k1999-a/b+c and ${long}`)).toBe('*** and ***');
  });
});

describe('displayAddress', () => {
  it.each([
    ['https://ann:pw@example.org:8443/a.pb?key=k&format=json#x', 'https://example.org:8443/***'],
    [`${ROOT}/v1/swordfish/trips.pb`, `${ROOT}/***`],
    [`${ROOT}/?swordfish=`, `${ROOT}/***`],
    ['/data/gtfs.zip', '/data/gtfs.zip'],
    ['mqtts://ann:pw@example.org:8883', 'mqtts://example.org:8883'],
    ['https://ann:p/w@example.org', '***'],
  ])('shows %s as %s', (url, shown) => {
    expect(displayAddress(url)).toBe(shown);
  });
});
