import { isIP } from 'node:net';
import { DAY, datesMeantBy, HOUR } from '@linepulse/model';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { parseDuration, parseSize } from './quantities.ts';

const MAX_VALUE_LENGTH = 8192;

/**
 * A single value, read from the text as typed. Editors see `4` as a number, so the schema admits those too.
 * The message says what is expected and never what was found, which may be a key.
 */
function value<Value>(expected: string, read: (text: string) => Value | undefined) {
  return z.union([z.string(), z.number()], `is missing. Write ${expected}.`).transform((typed, context) => {
    const text = String(typed).trim();
    if (text.length > MAX_VALUE_LENGTH) {
      context.addIssue(`is longer than ${MAX_VALUE_LENGTH} characters.`);
      return z.NEVER;
    }
    const result = read(text);
    if (result !== undefined) return result;
    context.addIssue(`must be ${expected}.`);
    return z.NEVER;
  });
}

const matching = (pattern: RegExp) => (text: string) => (pattern.test(text) ? text : undefined);
const within = (number: number | undefined, least: number, most: number) =>
  number !== undefined && number >= least && number <= most ? number : undefined;
const isOff = (text: string) => /^(off|no|none|false|0)$/i.test(text);

export const text = value('text on one line', matching(/^\P{Cc}+$/u));
export const prose = value('text', (typed) => typed.normalize().replace(/[\s\p{Cc}]+/gu, ' '));

export const wholeNumber = (least: number, most: number) =>
  value(`a whole number from ${least} to ${most}`, (typed) =>
    /^\d+$/.test(typed) ? within(Number(typed), least, most) : undefined,
  );

export const port = wholeNumber(0, 65_535);

// From 1000 up, a bare number is as likely to mean milliseconds.
export const period = value('a duration from 1s to 24h, such as 20s or 5min', (typed) =>
  within(parseDuration(/^\d{1,3}$/.test(typed) ? `${typed}s` : typed), 1, DAY),
);

// A bare number is as likely to mean minutes as seconds.
export const delayLimit = value('a duration from 1s to 24h with its unit, such as 10m', (typed) =>
  within(parseDuration(typed), 1, DAY),
);

export const windowLength = value('a duration that divides an hour, with its unit, such as 1m, 5m or 15m', (typed) => {
  const seconds = parseDuration(typed);
  return seconds !== undefined && Number.isInteger(seconds) && HOUR % seconds === 0 ? seconds : undefined;
});

const readRetention = (typed: string) => (isOff(typed) ? 0 : within(parseDuration(typed), 0, 100 * 365 * DAY));

export const shortRetention = value('off, or a duration with its unit, such as 2h or 7d (at most 100y)', readRetention);

// Reading `6m` as minutes would delete the history of someone who meant months.
export const longRetention = value(
  'off, or a duration with its unit, such as 30d (at most 100y; for m, write min or months)',
  (typed) => (/^[\d.,]+\s*m$/i.test(typed) ? undefined : readRetention(typed)),
);

export const diskSize = value('a size with its unit, such as 500MB or 20GB; the cap cannot be off', (typed) =>
  within(Math.round(parseSize(typed) ?? 0), 1e6, Number.MAX_SAFE_INTEGER),
);

/** Gives `YYYYMMDD`. */
export const date = value('a date that can be read only one way, such as 2026-12-25', (typed) => {
  const [only, other] = datesMeantBy(typed);
  return other === undefined ? only : undefined;
});

export const timeZone = value('an IANA time zone, such as Europe/Helsinki', (typed) =>
  IANAZone.isValidZone(typed) ? typed : undefined,
);

export const isHttpUrl = (location: string): boolean => /^https?:\/\//i.test(location);
export const isMqttUrl = (location: string): boolean => /^(mqtts?|wss?):\/\//i.test(location);
const isUrlLike = (location: string) => /^[a-z][a-z\d+.-]+:\//i.test(location);
const isWellFormed = (url: string) => URL.canParse(url) && new URL(url).hostname !== '' && !/\p{Cc}/u.test(url);
const readHttpUrl = (typed: string) => (isHttpUrl(typed) && isWellFormed(typed) ? typed : undefined);
const readPath = (typed: string) => (typed === '' || isUrlLike(typed) ? undefined : typed);

export const feedUrl = value(
  'a URL that starts with https://, http://, mqtts://, mqtt://, wss:// or ws://, with any / ? # in a password percent-encoded',
  (typed) => ((isHttpUrl(typed) || isMqttUrl(typed)) && isWellFormed(typed) ? typed : undefined),
);
export const httpUrl = value('a URL that starts with https:// or http://', readHttpUrl);
export const bucketUrl = value(
  's3:// with a bucket and perhaps a folder, such as s3://bucket/linepulse',
  matching(/^s3:\/\/[a-z0-9][a-z0-9.-]{1,62}(\/[\w=-][\w.=-]*)*\/?$/),
);
export const path = value('the path of a file, not a URL', readPath);
export const urlOrPath = value(
  'an https:// or http:// URL, or a path',
  (typed) => readHttpUrl(typed) ?? readPath(typed),
);
export const styleUrl = value('off, or the https:// or http:// URL of a MapLibre style', (typed) =>
  isOff(typed) ? null : readHttpUrl(typed),
);

export const origin = value('a site with no path, such as https://maps.example.org, or "*"', (typed) => {
  if (typed === '*') return typed;
  const url = readHttpUrl(typed) ? new URL(typed) : null;
  return url && url.href === `${url.origin}/` ? url.origin : undefined;
});

export const HOST_AND_PORT = /^([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?$/;
export const hostName = value('a host name with no scheme or path, such as transit.example.org', (typed) =>
  matching(HOST_AND_PORT)(typed.toLowerCase()),
);
export const listenAddress = value('an address with no port, such as 127.0.0.1 or 0.0.0.0', (typed) => {
  const address = typed.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  return isIP(address) ? address : matching(/^[\w.-]+$/)(address);
});

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const headerValue = value('plain ASCII text on one line, with no curly quotes', matching(/^[\t -~]+$/));
export const token = value('plain ASCII text with no spaces', matching(/^[!-~]+$/));

export const signingSecret = value(
  'whsec_ and then 24 to 64 random bytes in base64, as `openssl rand -base64 32` gives them',
  (typed) => {
    const encoded = typed.replace(/^whsec_/, '');
    const key = Buffer.from(encoded, 'base64');
    return key.toString('base64') === encoded && within(key.length, 24, 64) ? typed : undefined;
  },
);

export const topic = value('an MQTT topic filter, where + fills a level and # the last one', (typed) =>
  matching(/^(([^+#/]*|\+)\/)*([^+#/]*|\+|#)$/)(typed),
);
