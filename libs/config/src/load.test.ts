import { utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load, MINIMAL, refusal, saved, URL_LINE, withFeed } from '@linepulse/tools/testing/config';
import { describe, expect, it } from 'vitest';
import { configFor, loadConfig } from './load.ts';

const feedOf = (text: string, env = {}) => load(text, env).networks[0]?.feeds[0];

describe('loadConfig', () => {
  it('resolves networks, with paths relative to the file', () => {
    const path = saved(`
networks:
  harbour:
    name: Harbour
    timeZone: Europe/Oslo
    holidays: [2026-12-25]
    gtfs: data/gtfs.zip
    areas: ../districts.geojson
    feeds:
      trips: { url: "https://example.org/t.pb", interval: 20s, headers: { X-Api-Key: "\${KEY}" } }
      buses: { url: "mqtts://ann:p%40ss@example.org:8883" }
`);
    utimesSync(path, 1_000, 2_000);
    const config = loadConfig(path, { KEY: 'k-123\n' });
    expect(config.revisionMs).toBe(2_000_000);
    expect(config.networks).toEqual([
      {
        id: 'harbour',
        name: 'Harbour',
        origin: 'live',
        credit: null,
        timeZone: 'Europe/Oslo',
        holidays: ['20261225'],
        gtfs: { location: join(dirname(path), 'data/gtfs.zip'), headers: {} },
        areas: join(dirname(path), '../districts.geojson'),
        feeds: [
          {
            kind: 'http',
            id: 'trips',
            url: 'https://example.org/t.pb',
            headers: { 'x-api-key': 'k-123' },
            intervalSeconds: 20,
          },
          {
            kind: 'mqtt',
            id: 'buses',
            url: 'mqtts://example.org:8883',
            topics: ['/hfp/v2/journey/ongoing/#'],
            username: 'ann',
            password: 'p@ss',
          },
        ],
      },
    ]);
  });

  it('has the same defaults as a config made in code', () => {
    const defaults = {
      pipeline: { shards: 4, windowSeconds: 300, heartbeatSeconds: 60, evictAfterPolls: 30 },
      hosts: {},
      storage: null,
      retention: {
        trailsSeconds: 7_200,
        positionsSeconds: 86_400,
        archiveSeconds: 604_800,
        windowsSeconds: 2_592_000,
        hourlySeconds: 34_560_000,
        visitsSeconds: 34_560_000,
        diskBytes: 20_000_000_000,
      },
      server: { host: '127.0.0.1', port: 8080, token: null, allowedHosts: [], corsOrigins: [], jaegerUrl: null },
    };
    expect(load(MINIMAL)).toMatchObject(defaults);
    expect(configFor([], {})).toMatchObject(defaults);
  });

  it('keeps ids as typed and in the order written', () => {
    const ids = ['b', '10', '2', '007', 'constructor', 'null', '1e3'];
    const feeds = ids.map((id) => `      ${id}: { url: "https://example.org/" }\n`).join('');
    const { networks } = load(`networks:\n  9:\n    feeds:\n${feeds}  1:\n    feeds:\n${feeds}`);
    expect(networks.map(({ id }) => id)).toEqual(['9', '1']);
    expect(networks[0]?.feeds.map(({ id }) => id)).toEqual(ids);
  });

  it.each(['007', '12345678901234567890123', '1e5', '0x1F', '1.50', 'true'])('keeps the key %s as typed', (key) => {
    expect(feedOf(withFeed(URL_LINE, `headers: { key: ${key} }`))).toMatchObject({ headers: { key } });
  });

  it('sends the credentials of an HTTP URL as Basic authentication', () => {
    expect(feedOf(withFeed('url: https://Aladdin:open%20sesame@example.org/t'))).toMatchObject({
      url: 'https://example.org/t',
      headers: { authorization: 'Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==' },
    });
  });

  it('shares settings among 500 feeds through an anchor', () => {
    const others = Array.from({ length: 500 }, (_, n) => `      f${n}: { <<: *first, interval: 9s }\n`).join('');
    const text = withFeed(URL_LINE, 'interval: 5s').replace('trips:', 'trips: &first') + others;
    expect(load(text).networks[0]?.feeds[500]).toMatchObject({
      url: 'https://example.org/trips.pb',
      intervalSeconds: 9,
    });
  });

  it.each([
    ['a byte order mark', `\ufeff${MINIMAL}`],
    ['CRLF', MINIMAL.replaceAll('\n', '\r\n')],
    ['CR', MINIMAL.replaceAll('\n', '\r')],
    ['a document marker', `---\n${MINIMAL}`],
    ['empty sections', `${MINIMAL}pipeline:\nhosts: ~\nretention: {}\nserver:\n  token:\n  allowedHosts:\n`],
    ['capitals in keys', MINIMAL.replace('networks', 'Networks').replace('url', 'URL')],
    [
      'JSON',
      JSON.stringify(
        { networks: { harbour: { feeds: { trips: { url: 'https://example.org/trips.pb' } } } } },
        null,
        '\t',
      ),
    ],
  ])('reads a file with %s like a clean one', (_, text) => {
    expect({ ...load(text), revisionMs: 0 }).toEqual({ ...load(MINIMAL), revisionMs: 0 });
  });

  it.each([
    ['pipeline: { heartbeat: 20 s }', { pipeline: { heartbeatSeconds: 20 } }],
    ['pipeline: { heartbeat: 45 }', { pipeline: { heartbeatSeconds: 45 } }],
    ['pipeline: { window: 15 Min }', { pipeline: { windowSeconds: 900 } }],
    ['pipeline: { evict_after_polls: 3 }', { pipeline: { evictAfterPolls: 3 } }],
    ['retention: { trails: 1.5h, positions: 1h 30m }', { retention: { trailsSeconds: 5400, positionsSeconds: 5400 } }],
    ['retention:\n  trails: 1,5 h', { retention: { trailsSeconds: 5400 } }],
    ['retention: { archive: 2 days, visits: OFF }', { retention: { archiveSeconds: 172_800, visitsSeconds: 0 } }],
    ['retention: { disk: 5 gb }', { retention: { diskBytes: 5_000_000_000 } }],
    ['retention: { disk: 1GiB }', { retention: { diskBytes: 1_073_741_824 } }],
    ['hosts: { Example.org: { requests-per-minute: 6 } }', { hosts: { 'example.org': { requestsPerMinute: 6 } } }],
    ['server: { basemap: off, host: "[::1]" }', { server: { basemap: null, host: '::1' } }],
    ['server: { corsOrigins: "https://Maps.example.org/" }', { server: { corsOrigins: ['https://maps.example.org'] } }],
  ])('reads %s', (line, expected) => {
    expect(load(MINIMAL + line)).toMatchObject(expected);
  });
});

describe('the environment', () => {
  const env = {
    LINEPULSE_HOST: '0.0.0.0',
    LINEPULSE_PORT: '9000',
    LINEPULSE_TOKEN: 't0ken',
    LINEPULSE_JAEGER_URL: 'http://localhost:16686',
  };

  it('applies where the file is silent', () => {
    expect(load(`${MINIMAL}server: { port: 81 }`, env).server).toMatchObject({
      host: '0.0.0.0',
      port: 81,
      token: 't0ken',
      jaegerUrl: 'http://localhost:16686',
    });
  });

  it('names a variable that holds a bad value', () => {
    expect(() => configFor([], { LINEPULSE_PORT: 'eighty' })).toThrow('LINEPULSE_PORT must be a whole number');
  });

  it.each([{}, { TOKEN: '' }])('takes an unset token variable as no token', (unset) => {
    expect(load(`${MINIMAL}server: { token: "x-\${TOKEN}" }`, unset).server.token).toBeNull();
  });

  it('fills in values as text, once, and never in comments', () => {
    const text = withFeed(URL_LINE, `# \${UNSET}`, `headers: { a: "\${A}", b: "$\${A}", c: "\${C:-none}" }`);
    const hostile = `" }, #x: $& \${B}`;
    expect(feedOf(text, { A: hostile })).toMatchObject({ headers: { a: hostile, b: `\${A}`, c: 'none' } });
  });
});

it('reads holidays as it does dates on the command line, and guesses at none', () => {
  const withHolidays = (dates: string) => `${MINIMAL}    holidays: [${dates}]\n`;
  const { networks } = load(withHolidays('20261225, 26.12.2026, 1 Jan 2027, 2027/1/6'));
  expect(networks[0]?.holidays).toEqual(['20261225', '20261226', '20270101', '20270106']);
  for (const date of ['6/1/2027', '2026-02-30', '12-25']) {
    expect(refusal(withHolidays(date))).toContain('holidays.0 must be a date that can be read only one way');
  }
});
