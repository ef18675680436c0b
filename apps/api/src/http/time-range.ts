import { InputError, sentenceOf } from '@linepulse/base';
import { localDate, readRange, toSeconds } from '@linepulse/model';
import { parameter } from './fields.ts';
import { invalidRequest } from './problems.ts';

export const time = parameter('a time or a date, such as 2026-01-05T08:00:00Z or 2026-01-05', (typed) => typed.trim());

/** Spread these into a route's `query`. */
export const TIME_RANGE = {
  from: time.optional().describe("An ISO 8601 time, or a date. Without an offset, it is in the network's time zone."),
  to: time
    .optional()
    .describe('The end of the range. An ISO 8601 time, or ISO 8601 date after `from`, is not part of it.'),
};

/** In seconds since the epoch. What was left out stays undefined, for the route to choose. */
export function timeRangeOf(query: { from?: string; to?: string }, zone: string, nowMs: number) {
  const calendar = { zone, today: localDate(toSeconds(nowMs), zone) };
  try {
    const { from, to } = readRange(query, calendar);
    // Programs step through these lists from one date to the next, and would count each day twice if it were taken in.
    const midnight = /^\d{4}-?\d\d-?\d\d$/.test(query.to ?? '')
      ? readRange({ from: query.to }, calendar).from
      : undefined;
    return { from, to: midnight !== undefined && (from === undefined || from < midnight) ? midnight : to };
  } catch (error) {
    throw error instanceof InputError ? invalidRequest(sentenceOf(error)) : error;
  }
}
