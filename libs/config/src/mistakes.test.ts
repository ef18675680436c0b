import { load, MINIMAL, refusal, saved, URL_LINE, withFeed } from '@linepulse/tools/testing/config';
import { describe, expect, it } from 'vitest';
import { loadConfig } from './load.ts';

describe('a mistake in the config', () => {
  it('is listed with all the others, by file, line and key', () => {
    const feed = withFeed(URL_LINE, 'intervall: 5s', 'topics: [a]', `headers: { key: "\${KEY}" }`, 'password: [a]');
    expect(refusal(`${feed}pipeline:\n  shards: 65\n`).split('\n  ')).toEqual([
      'linepulse.yaml has 5 mistakes:',
      'linepulse.yaml:6: networks.harbour.feeds.trips.intervall is not a known key. Did you mean interval?',
      'linepulse.yaml:7: networks.harbour.feeds.trips.topics applies only to mqtt, mqtts, ws and wss URLs. Remove it.',
      'linepulse.yaml:8: networks.harbour.feeds.trips.headers.key needs the environment variable KEY, which is unset or empty. Set it.',
      'linepulse.yaml:9: networks.harbour.feeds.trips.password must be a single value. Quote it if it starts with { or [.',
      'linepulse.yaml:11: pipeline.shards must be a whole number from 1 to 64.',
    ]);
  });

  it.each([
    ['', /:1: networks is missing/],
    [['```yaml', MINIMAL, '```'].join('\n'), /:1: .*Markdown code fence/],
    ['- a', /must hold keys, not a list/],
    ['networks:\n  harbour:\n', /:2: networks.harbour.feeds is missing/],
    [withFeed('interval: 5s'), /:4: .*trips.url is missing/],
    [withFeed('url: example.org/t.pb'), /:5: .*url must be a URL that starts with https/],
    [withFeed(URL_LINE, 'interval: 500ms'), /:6: .*from 1s/],
    [withFeed(URL_LINE, 'interval: 20000'), /:6: .*such as 20s/],
    [withFeed(URL_LINE, 'URL: https://example.org/'), /:6: .*repeats the key on line 5/],
    [withFeed(URL_LINE, 'headers: { key: }'), /:6: .*headers.key is missing/],
    [withFeed(URL_LINE, `headers: { key: \${KEY} }`), /:6: .*Put it in quotes/],
    [withFeed(URL_LINE, `password: \${my key}`), /:6: .*broken variable/],
    [withFeed(URL_LINE, 'password: “abc”'), /:6: .*curly quotes/],
    [withFeed('url: mqtt://example.org', 'topics:', '  - a/#', '  - a/#/b'), /:8: .*topics.1 must be an MQTT topic/],
    [withFeed('url: mqtt://example.org', 'interval: 5s'), /:6: .*never polled/],
    [MINIMAL.replace('    feeds', '\tfeeds'), /:3: .*tab/],
    [MINIMAL.replaceAll('  ', '\u00a0\u00a0'), /:2: .*non-breaking space/],
    [MINIMAL.replace('trips:', '"a:b":'), /:4: .*not a usable id/],
    [MINIMAL.replace('harbour', '../up'), /:2: .*not a usable id/],
    [MINIMAL.replace('harbour', '__proto__'), /:2: .*reserved word/],
    [`${MINIMAL}      Trips: { url: "https://example.org/" }`, /:6: .*repeats the key on line 4/],
    [`${MINIMAL}    gtfs: ftp://example.org/gtfs.zip`, /:6: .*gtfs must be an https/],
    [`${MINIMAL}    gtfs: { url: gtfs.zip }`, /:6: .*gtfs.url must be a URL/],
    [`${MINIMAL}    gtfs: { headers: { a: b } }`, /:6: .*gtfs.url is missing/],
    [`${MINIMAL}    gtfs: "C:\\gtfs.zip"`, /:6: .*backslash/],
    [`${MINIMAL}    timeZone: Helsinki`, /:6: .*IANA time zone/],
    [`${MINIMAL}port: 80`, /:6: port is not a known key. It belongs under server/],
    [`${MINIMAL}colour: red`, /The keys here are networks, pipeline, hosts, retention, storage, server, notify/],
    [`${MINIMAL}pipeline: { window: 7m }`, /divides an hour/],
    [`${MINIMAL}pipeline: { window: 5 }`, /with its unit/],
    [`${MINIMAL}retention: { archive: 7 }`, /with its unit/],
    [`${MINIMAL}retention: { visits: 6m }`, /write min or months/],
    [`${MINIMAL}retention: { disk: "1,000 GB" }`, /a size with its unit/],
    [`${MINIMAL}retention: { disk: off }`, /cannot be off/],
    [`${MINIMAL}server: { host: "localhost:80" }`, /with no port/],
    [`${MINIMAL}---\n${MINIMAL}`, /:6: .*second YAML document/],
  ])('is explained (case %#)', (text, message) => {
    expect(refusal(text)).toMatch(message);
  });

  it.each([
    'headers: { x-api-key:hunter2 }',
    'headers: { hunter2 }',
    'headers: { Bearer hunter2: x }',
    'headers: ["x-api-key: hunter2"]',
    'headers: { key: "hunter2\\r\\nHost: x" }',
    'headers: { key: "hunter2 }',
    'password: *hunter2',
    'password: !hunter2',
    'password: &hunter2',
    'password: "a" hunter2',
    'https://example.org/?key=hunter2: x',
    `interval: \${SECRET}`,
  ])('does not repeat the secret in %s', (line) => {
    const message = refusal(withFeed(URL_LINE, line), { SECRET: 'hunter2' });
    expect(message).toMatch(/linepulse.yaml:[67]: /);
    expect(message).not.toContain('hunter2');
  });

  it('names a file that cannot be used', () => {
    expect(() => loadConfig(`${saved('')}.missing`, {})).toThrow('does not exist');
    expect(refusal(Buffer.from(`\ufeff${MINIMAL}`, 'utf16le'))).toContain('not UTF-8');
    expect(refusal(`${MINIMAL}#${' '.repeat(1_000_000)}`)).toContain('larger than 1 MB');
  });

  it('refuses aliases and nesting that would not end', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `  a${n + 1}: &a${n + 1} { <<: [${`*a${n},`.repeat(9)}] }\n`);
    expect(refusal(`hosts:\n  a0: &a0 { requestsPerMinute: 1 }\n${levels.join('')}`)).toContain('aliases');
    expect(refusal('hosts: &a { <<: *a }')).toContain('inside its own anchor');
    expect(refusal(`hosts: ${'['.repeat(30)}${']'.repeat(30)}`)).toContain('nested');
    expect(refusal(`hosts: ${'['.repeat(20_000)}${']'.repeat(20_000)}`)).toContain('nested');
    expect(refusal(`${MINIMAL}hosts:\n${'- '.repeat(20_000)}`)).toContain(':7: The file is nested more than 20');
  });

  it('refuses a file of more tokens than any config has, and takes one of 5,000 feeds', () => {
    expect(refusal(`hosts: [${'a,'.repeat(100_000)}]`)).toContain('more than 200,000 keys, values');
    const feeds = Array.from({ length: 5_000 }, (_, n) => `      f${n}:\n        ${URL_LINE}\n        interval: 9s\n`);
    expect(load(MINIMAL + feeds.join('')).networks[0]?.feeds).toHaveLength(5_001);
  });
});
