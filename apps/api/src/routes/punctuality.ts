import { DEFAULT_STANDARD, PUNCTUALITY_STATUSES, punctualityRows, STOP_CHOICES } from '@linepulse/history';
import { HOUR } from '@linepulse/model';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { openHistory } from '../history/open.ts';
import { by, FACET_COLUMNS, FILTERS, keyOfFacets, RANGE_COLUMNS, selectionOf } from '../history/question.ts';
import { number, wholeNumber } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';

export const punctualitySchema = z
  .object({
    ...FACET_COLUMNS,
    status: z.enum(PUNCTUALITY_STATUSES).describe('`measured`, or else why there are no figures.'),
    onTimeShare: number.describe('From 0 to 1, of the visits observed.'),
    earlyShare: number,
    lateShare: number,
    meanDelay: number,
    completeness: number.describe('`observed` over `planned`.'),
    onTime: number,
    early: number,
    late: number,
    planned: number.describe('Visits planned while the feed was watched: the sum of the next four.'),
    observed: number,
    cancelled: number,
    skipped: number,
    missed: number.describe('Neither seen nor announced as cancelled or skipped.'),
    unwatched: number.describe('Planned while Linepulse or the feed was down. Not part of `planned`.'),
    upcoming: number.describe('Still to come. Not part of `planned`.'),
    tripsPlanned: number,
    tripsObserved: number,
    tripsWithoutVisits: number.describe('Named by a feed, but never seen at a stop.'),
    tripsNeverSeen: number,
    tripsCancelled: z.number(),
    tripsExtra: z.number().describe('Seen, but not in the timetable for that day.'),
    earlyLimit: z.number(),
    lateLimit: z.number(),
    stops: z.enum(STOP_CHOICES),
    ...RANGE_COLUMNS,
    tripsDeleted: z.number().describe('Withdrawn by the feed as `DELETED`. Neither planned nor cancelled.'),
  })
  .meta({ id: 'Punctuality' });

const limit = wholeNumber(0, 6 * HOUR);

export function addPunctualityRoute(api: Api): void {
  listRoute(api, 'punctuality', {
    summary: 'Visits early, on time and late, with their completeness',
    query: {
      by,
      ...FILTERS,
      early: limit.default(DEFAULT_STANDARD.earlySeconds).describe('How many seconds early is still on time.'),
      late: limit.default(DEFAULT_STANDARD.lateSeconds).describe('How many seconds late is still on time.'),
      stops: z.enum(STOP_CHOICES).default(DEFAULT_STANDARD.stops),
    },
    row: punctualitySchema,
    keyOf: keyOfFacets,
    async rows({ network, query, signal }) {
      const history = await openHistory(api, network, signal);
      const standard = { earlySeconds: query.early, lateSeconds: query.late, stops: query.stops };
      return punctualityRows(history, await history.period(query), selectionOf(query), standard);
    },
  });
}
