import { expect, it } from 'vitest';
import { maxAgeSeconds, retryAfterSeconds } from './headers.ts';

it.each([
  ['public, Max-Age=30', 30],
  ['s-maxage=600, max-age="10"', 10],
  [['no-transform', 'max-age=0'], 0],
  ['no-cache, max-age=0', 0],
  ['max-age=86400, no-store', null],
  ['no-cache="set-cookie", max-age=30', 30],
  ['s-maxage=600', null],
  ['max-age=soon', null],
  [undefined, null],
])('reads Cache-Control: %s as %s', (value, expected) => {
  expect(maxAgeSeconds({ 'cache-control': value })).toBe(expected);
});

it.each([
  [{ 'retry-after': '120' }, 120],
  [{ 'retry-after': '1.5' }, 2],
  [{ 'retry-after': 'Wed, 10 Mar 2027 08:02:00 GMT' }, 120],
  [{ 'retry-after': 'Wednesday, 10-Mar-27 08:02:00 GMT' }, 120],
  [{ 'retry-after': 'Wed Mar 10 08:02:00 2027' }, 120],
  [{ 'retry-after': 'Wed, 10 Mar 2027 11:02:00 GMT', date: 'Wed, 10 Mar 2027 11:00:00 GMT' }, 120],
  [{ 'retry-after': 'Wed, 10 Mar 2027 07:00:00 GMT' }, 0],
  [{ 'retry-after': 'later' }, null],
  [{}, null],
])('reads %o at 08:00 as a wait of %s', (headers, expected) => {
  expect(retryAfterSeconds(headers, Date.UTC(2027, 2, 10, 8))).toBe(expected);
});
