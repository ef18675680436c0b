import type { Dispatcher } from 'undici';

/** What a server said about a body, to be sent back so that it can answer "not modified". */
export interface Validators {
  etag: string | null;
  lastModified: string | null;
}

export type ResponseHeaders = Dispatcher.ResponseData['headers'];

/** A server may repeat any header; where only one value makes sense, the first counts. */
export const firstValue = (headers: ResponseHeaders, name: string): string | null =>
  [headers[name]].flat()[0]?.trim() || null;

export const listValues = (headers: ResponseHeaders, name: string): string[] =>
  [headers[name] ?? []]
    .flat()
    .flatMap((value) => value.split(','))
    .map((value) => value.trim().toLowerCase());

export function contentLength(headers: ResponseHeaders): number | null {
  const length = firstValue(headers, 'content-length');
  return length === null ? null : Number(length);
}

export const validatorsOf = (headers: ResponseHeaders): Validators => ({
  etag: firstValue(headers, 'etag'),
  lastModified: firstValue(headers, 'last-modified'),
});

/** `no-cache` and `no-store` outrank `max-age`: such an answer is never fresh, so a lifetime beside them is void. */
export function maxAgeSeconds(headers: ResponseHeaders): number | null {
  const directives = listValues(headers, 'cache-control');
  const seconds = directives.map((directive) => /^max-age\s*=\s*"?(\d+)"?$/.exec(directive)?.[1]).find(Boolean);
  const isNeverFresh = directives.includes('no-cache') || directives.includes('no-store');
  return seconds === undefined || (isNeverFresh && Number(seconds) > 0) ? null : Number(seconds);
}

// The oldest of HTTP's three date forms names no zone, and would be read as local time.
const httpDateMs = (text: string): number => Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text);

/** `Retry-After` is a number of seconds or a date. A date is read by the server's own clock, which may be off. */
export function retryAfterSeconds(headers: ResponseHeaders, nowMs: number): number | null {
  const value = firstValue(headers, 'retry-after');
  if (value === null) return null;
  if (Number.isFinite(Number(value))) return Math.max(0, Math.ceil(Number(value)));
  const serverNowMs = httpDateMs(firstValue(headers, 'date') ?? '') || nowMs;
  const waitMs = httpDateMs(value) - serverNowMs;
  return Number.isNaN(waitMs) ? null : Math.max(0, Math.ceil(waitMs / 1000));
}
