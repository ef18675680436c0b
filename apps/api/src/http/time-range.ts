import { DateTime } from 'luxon';
import { parameter } from './fields.ts';
import { invalidRequest } from './problems.ts';

/** Text that `secondsOf` reads. */
export const time = parameter('an ISO 8601 time, such as 2026-01-05T08:00:00Z or 2026-01-05', (typed) => {
  // A plus sign that was not escaped arrives as a space.
  const text = typed
    .trim()
    .replace(/^(\d{4}-\d\d-\d\d) /, '$1T')
    .replace(' ', '+');
  return /^[12]\d{3}-?\d\d-?\d\d/.test(text) && DateTime.fromISO(text).isValid ? text : undefined;
});

const secondsOf = (text: string, zone: string): number => DateTime.fromISO(text, { zone }).toSeconds();

/** Spread these into a route's `query`. */
export const TIME_RANGE = {
  from: time.optional().describe("ISO 8601. Without an offset, it is in the network's time zone."),
  to: time.optional().describe('The end of the range, which is not part of it. A date alone is its first moment.'),
};

/** In seconds since the epoch. What was left out stays undefined, for the route to choose. */
export function timeRangeOf(query: { from?: string; to?: string }, zone: string): { from?: number; to?: number } {
  const [from, to] = [query.from, query.to].map((text) => (text === undefined ? undefined : secondsOf(text, zone)));
  if (from === undefined || to === undefined || from < to) return { from, to };
  throw invalidRequest('"from" must be before "to". For one whole day, give the next day as "to".');
}
