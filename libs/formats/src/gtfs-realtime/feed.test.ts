import { gzipSync } from 'node:zlib';
import { InputError } from '@linepulse/base';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { timetableZip } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { openFeed } from './feed.ts';
import { FEED_LIMITS } from './limits.ts';
import { readSnapshot } from './snapshot.ts';

const TIME = 1_804_658_400;
const body = feedBody({
  time: TIME,
  trips: [
    { tripId: 't1', delay: 5 },
    { tripId: 't2', delay: 6 },
  ],
});

function refusal(sent: Uint8Array | string): InputError {
  try {
    openFeed(typeof sent === 'string' ? Buffer.from(sent) : sent);
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
  throw new Error('The body was accepted');
}

describe('openFeed', () => {
  it('gives the header time and the number of entities', () => {
    expect(openFeed(body)).toMatchObject({ format: 'protobuf', headerTime: TIME, entityCount: 2 });
  });

  it.each([
    { sent: undefined, expected: null },
    { sent: 0, expected: null },
    { sent: 1_804_658_400_000, expected: TIME },
  ])('reads a header timestamp of $sent as $expected', ({ sent, expected }) => {
    expect(openFeed(feedBody({ time: sent })).headerTime).toBe(expected);
  });

  it('takes a header that has a time and no version', () => {
    const version = Buffer.from([0x0a, 3, ...Buffer.from('2.0')]);
    const sent = Buffer.from([0x0a, body.readUint8(1) - version.length, ...body.subarray(2 + version.length)]);
    expect(sent.includes(version)).toBe(false);
    expect(openFeed(sent)).toMatchObject({ headerTime: TIME, entityCount: 2 });
  });

  it('reads a gzipped body as the plain one', () => {
    for (const packed of [gzipSync(body), gzipSync(gzipSync(body))]) {
      expect(openFeed(packed).digest).toBe(openFeed(body).digest);
      expect(readSnapshot(openFeed(packed), TIME, [])).toEqual(readSnapshot(openFeed(body), TIME, []));
    }
  });

  it('tells bodies apart that differ in one value', () => {
    const digestAt = (delay: number) => openFeed(feedBody({ time: TIME, trips: [{ tripId: 't1', delay }] })).digest;
    expect(digestAt(5)).not.toBe(digestAt(6));
  });

  it('takes protobuf whose first bytes spell a line break and a brace', () => {
    const header = [0x0a, 3, ...Buffer.from('2.0'), 0x22, 116, ...Buffer.alloc(116, 'v')];
    const sent = Buffer.from([0x0a, header.length, ...header]);
    expect(sent.toString().startsWith('\n{')).toBe(true);
    expect(openFeed(sent).format).toBe('protobuf');
  });

  it.each([
    { what: 'HTML', sent: '<html>Down for repairs</html>', code: 'html-body', says: /HTML.*"Down for repairs"/ },
    { what: 'a titled page', sent: '\n\n<!DOCTYPE html><title>Sign in</title>…', code: 'html-body', says: /"Sign in"/ },
    { what: 'XML', sent: '<?xml version="1.0"?><Error>Denied</Error>', code: 'xml-body', says: /Denied/ },
    { what: 'SIRI', sent: '<Siri version="2.0"></Siri>', code: 'xml-body', says: /SIRI/ },
    { what: 'a JSON error', sent: '{"error":"bad key"}', code: 'json-not-a-feed', says: /bad key/ },
    { what: 'a JSON error with a header', sent: '{"header":{"code":99}}', code: 'json-not-a-feed', says: /99/ },
    { what: 'a JSON list', sent: '[]', code: 'json-not-a-feed', says: /JSON/ },
    { what: 'half of some JSON', sent: '{"header":{"timest', code: 'malformed-json', says: /cut short/ },
    { what: 'plain text', sent: 'Rate limit exceeded', code: 'text-body', says: /Rate limit/ },
    { what: 'protobuf as text', sent: 'header {\n  timestamp: 5\n}', code: 'text-format', says: /text form/ },
    { what: 'no bytes', sent: '', code: 'empty-body', says: /empty/ },
    { what: 'a line break', sent: '\n', code: 'empty-body', says: /empty/ },
    { what: 'no bytes, gzipped', sent: gzipSync(''), code: 'empty-body', says: /empty/ },
    { what: 'a zip', sent: timetableZip({ calls: { t1: 'A 08:00' } }), code: 'zip-body', says: /zip/ },
    { what: 'a picture', sent: Buffer.from('89504e470d0a1a0a0000', 'hex'), code: 'not-a-feed', says: /binary/ },
    { what: 'a body cut short', sent: body.subarray(0, -3), code: 'truncated-body', says: /cut short/ },
    { what: 'gzip cut short', sent: gzipSync(body).subarray(0, -12), code: 'truncated-body', says: /cut short/ },
    { what: 'damaged gzip', sent: gzipSync(body).fill(0xff, 12, 20), code: 'malformed-gzip', says: /damaged/ },
    {
      what: 'a file half written',
      sent: Buffer.concat([body, Buffer.alloc(40)]),
      code: 'malformed-protobuf',
      says: /byte/,
    },
    {
      what: 'DIFFERENTIAL',
      sent: Buffer.from('0a070a03322e301001', 'hex'),
      code: 'differential-feed',
      says: /DIFFERENTIAL/,
    },
    {
      what: 'DIFFERENTIAL in JSON',
      sent: '{"header":{"incrementality":"DIFFERENTIAL"},"entity":[]}',
      code: 'differential-feed',
      says: /DIFFERENTIAL/,
    },
  ])('says so when $what comes', ({ sent, code, says }) => {
    expect(refusal(sent)).toMatchObject({ code, message: expect.stringMatching(says), advice: expect.any(String) });
  });

  it('quotes no part of a word, as it may be a key', () => {
    expect(refusal(`${'Denied. '.repeat(19)}k-0123456789abcdef`).message).not.toContain('k-0');
  });

  it('refuses a body past the size limit, plain or once unpacked', () => {
    expect(refusal(new Uint8Array(FEED_LIMITS.bodyBytes + 1)).code).toBe('body-too-large');
    const megabyte = gzipSync(Buffer.alloc(2 ** 20));
    const members = Buffer.concat(Array(FEED_LIMITS.bodyBytes / 2 ** 20 + 1).fill(megabyte));
    expect(refusal(members)).toMatchObject({ code: 'body-too-large', message: expect.stringContaining('Unpacked') });
  });

  it('takes entities up to the limit and no more', () => {
    const withEntities = (count: number) => Buffer.concat([feedBody({}), Buffer.alloc(2 * count, '1200', 'hex')]);
    expect(openFeed(withEntities(FEED_LIMITS.entities)).entityCount).toBe(FEED_LIMITS.entities);
    expect(refusal(withEntities(FEED_LIMITS.entities + 1)).code).toBe('too-many-entities');
  });
});
