import { at } from '@linepulse/base';
import {
  BOARD_POLICY,
  boardReport,
  COMPARED,
  columnsOf,
  compared,
  DEFAULT_STANDARD,
  type Period,
  punctualityRows,
  punctualitySchema,
  REASONS_NOT_RUN,
  STOP_CHOICES,
  tripNotRunSchema,
  tripsNotRun,
} from '@linepulse/history';
import { HOUR } from '@linepulse/model';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { openHistory } from '../history/open.ts';
import { by, COMPARE, FILTERS, keyOfFacets, periodsAsked, selectionOf } from '../history/question.ts';
import { wholeNumber } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { sortedByKey } from '../http/paging.ts';
import { networkRoute, type Values } from '../http/route.ts';

const limit = wholeNumber(0, 6 * HOUR);

const STANDARD = {
  early: limit.default(DEFAULT_STANDARD.earlySeconds).describe('How many seconds early is still on time.'),
  late: limit.default(DEFAULT_STANDARD.lateSeconds).describe('How many seconds late is still on time.'),
  stops: z.enum(STOP_CHOICES).default(DEFAULT_STANDARD.stops),
};

const standardOf = ({ early, late, stops }: Values<typeof STANDARD>) => ({
  earlySeconds: early,
  lateSeconds: late,
  stops,
});

const keyOfTrip = (trip: z.output<typeof tripNotRunSchema>) => [
  trip.serviceDate,
  trip.plannedStart ?? '',
  trip.line ?? '',
  trip.tripId ?? '',
  trip.tripKey ?? '',
];

export function addPunctualityRoutes(api: Api): void {
  listRoute(api, 'punctuality', {
    operationId: 'listPunctuality',
    summary: 'Visits early, on time and late, with their completeness',
    description: 'Observed visits against the timetable. By default, a row for each line on the latest day.',
    query: { by, ...FILTERS, ...STANDARD, ...COMPARE },
    row: punctualitySchema,
    columns: ({ query }) => columnsOf(punctualitySchema, query.compare !== undefined),
    keyOf: keyOfFacets,
    async rows(asked) {
      const { history, period, other } = await periodsAsked(api, asked);
      const rowsOf = (of: Period) => punctualityRows(history, of, selectionOf(asked.query), standardOf(asked.query));
      return compared(rowsOf, COMPARED.punctuality, period, other);
    },
  });

  listRoute(api, 'trips-not-run', {
    operationId: 'listTripsNotRun',
    summary: 'The trips that were cancelled, or never seen while the feed was watched',
    description: 'Each with its planned start and the reason. By default, on the latest day.',
    query: { ...FILTERS, reason: z.enum(REASONS_NOT_RUN).optional() },
    row: tripNotRunSchema,
    keyOf: keyOfTrip,
    async rows({ network, query, after, signal }) {
      const history = await openHistory(api, network, signal);
      const { only } = selectionOf({ ...query, by: [] });
      const period = await history.period(query);
      const dates = (await history.days(period))
        .map(({ date }) => date)
        .filter((date) => date >= String(after?.[0] ?? ''));
      return (async function* () {
        // A large city fills a page in a few days, and a small one takes months.
        for (let size = 2; dates.length > 0; size *= 2) {
          const some = dates.splice(0, size);
          const trips = await tripsNotRun(
            history,
            { ...period, fromDate: at(some, 0), toDate: at(some, some.length - 1) },
            only,
          );
          yield sortedByKey(
            trips.filter(({ reason }) => reason === (query.reason ?? reason)),
            keyOfTrip,
          );
        }
      })();
    },
  });

  networkRoute(api, 'report', {
    operationId: 'getReportPage',
    summary: 'A printable page for a board: headline figures, trend, best and worst lines, completeness and method',
    description: 'One HTML file, as `linepulse report --format html` writes it.',
    query: { ...FILTERS, ...STANDARD, ...COMPARE },
    mediaType: 'text/html',
    response: z.string(),
    async answer(asked) {
      const { network, query, reply } = asked;
      const { history, period, other } = await periodsAsked(api, asked);
      const { only } = selectionOf({ ...query, by: [] });
      const about = {
        name: network.name ?? network.id,
        credit: network.credit,
        isSimulated: network.origin === 'simulated',
      };
      const page = await boardReport(history, { period, other, only, standard: standardOf(query), ...about });
      return reply
        .type('text/html; charset=utf-8')
        .header('content-security-policy', `${BOARD_POLICY}; frame-ancestors 'none'`)
        .send(page);
    },
  });
}
