import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { load, saved } from '@linepulse/tools/testing/config';
import { describe, expect, it } from 'vitest';
import { loadConfig } from './load.ts';
import { networkFromOptions, parseHeaders } from './options.ts';
import { starterConfig } from './starter.ts';

const ROOT = 'https://example.org';
const idsOf = (...feeds: string[]) => networkFromOptions({ feeds, headers: [] }).feeds.map(({ id }) => id);

describe('parseHeaders', () => {
  it('splits at the first colon', () => {
    expect(parseHeaders(['X-Key:a:b', ' Accept : */* '])).toEqual({ 'x-key': 'a:b', accept: '*/*' });
  });

  it.each([[['hunter2']], [['key=hunter2']], [['key: hunter2\r\nHost: x']], [['key:']], [['a: hunter2', 'A: b']]])(
    'refuses %j without repeating the value',
    (lines) => {
      expect(() => parseHeaders(lines)).toThrow(/^--header(?!.*hunter2)/s);
    },
  );
});

describe('networkFromOptions', () => {
  it('names feeds for what they hold, with no text from the URL', () => {
    const urls = [`${ROOT}/TripUpdates.pb`, `${ROOT}/rt?type=vehicles`, `${ROOT}/hunter`, 'mqtt://example.org'];
    expect(idsOf(...urls)).toEqual(['trips', 'vehicles', 'feed', 'hfp']);
  });

  it('keeps ids apart, whatever the order and the key', () => {
    const [bus, rail] = idsOf(`${ROOT}/bus/trips?key=a`, `${ROOT}/rail/trips?key=a`);
    expect(bus).not.toBe(rail);
    expect(idsOf(`${ROOT}/rail/trips?key=b`, `${ROOT}/bus/trips?key=b`)).toEqual([rail, bus]);
    expect(idsOf(`${ROOT}/?key=a`, `${ROOT}/?key=b`, `${ROOT}/?key=a`)).toEqual(['feed', 'feed-2']);
  });

  it.each([
    [`${ROOT}/gtfs.zip`, { key: 'k' }],
    ['http://example.org/gtfs.zip', {}],
    ['https://example.org:8443/gtfs.zip', {}],
    ['https://files.example.org/gtfs.zip', {}],
  ])('sends to the timetable at %s the headers %o', (gtfs, headers) => {
    const network = networkFromOptions({ feeds: [`${ROOT}/trips`], headers: ['Key: k'], gtfs });
    expect(network.gtfs).toEqual({ location: gtfs, headers });
  });

  it('refuses an address that is not a URL', () => {
    expect(() => idsOf(`${ROOT}/a`, 'trips.pb')).toThrow('The address of feed 2 must be a URL');
  });
});

describe('starterConfig', () => {
  it('does what the options do, with the keys in variables', () => {
    const options = {
      feeds: [`${ROOT}/9f2c41d07be3/trips.pb?token=k%2B1&format=pb`, 'mqtts://ann:swordfish@example.org'],
      headers: ['Authorization: Bearer hunter2', 'Accept: */*'],
      gtfs: `${ROOT}/gtfs.zip?token=k%2B1`,
    };
    const env = {
      FEED_KEY: '9f2c41d07be3',
      FEED_TOKEN: 'k%2B1',
      FEED_AUTHORIZATION: 'Bearer hunter2',
      FEED_USER: 'ann',
      FEED_PASSWORD: 'swordfish',
    };
    const { text, variables } = starterConfig(options, '.');
    expect([...variables.keys()]).toEqual(Object.keys(env));
    for (const secret of Object.values(env)) expect(text).not.toContain(secret);
    expect(load(text, env).networks).toEqual([networkFromOptions(options)]);
  });

  it('keeps variables that the user named', () => {
    const { text, variables } = starterConfig({ feeds: [`${ROOT}/\${A}/t`], headers: [`Key: x \${B}`] }, '.');
    expect([...variables.keys()]).toEqual(['A', 'B']);
    expect(load(text, { A: 'a', B: 'b' }).networks[0]?.feeds).toMatchObject([
      { url: `${ROOT}/a/t`, headers: { key: 'x b' } },
    ]);
  });

  it('points at the same timetable from another folder', () => {
    const path = saved('');
    writeFileSync(path, starterConfig({ feeds: [ROOT], headers: [], gtfs: 'my #1.zip' }, dirname(path)).text);
    expect(loadConfig(path, {}).networks[0]?.gtfs?.location).toBe(resolve('my #1.zip'));
  });

  it('has commented settings that load, and that are the defaults', () => {
    const { text } = starterConfig({ feeds: [ROOT], headers: [] }, '.');
    const { pipeline, retention, server } = load(text);
    const uncommented = load(text.replace(/^( *)# (?=[a-z]+: )/gm, '$1'));
    expect(uncommented).toMatchObject({ pipeline, retention, server, networks: [{ name: 'Harbour City' }] });
  });
});
