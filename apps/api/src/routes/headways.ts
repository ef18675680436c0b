import {
  COMPARED,
  columnsOf,
  compared,
  DEFAULT_BANDS,
  DEFAULT_PERCENTILE,
  headwayRows,
  headwaySchema,
  lineBatches,
  PERCENTILE_EXPECTED,
  type Period,
  percentileOf,
  runningTimeRows,
  runningTimeSchema,
  STRETCH_KINDS,
} from '@linepulse/history';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { by, COMPARE, FILTERS, hourList, keyOfFacets, periodsAsked, selectionOf } from '../history/question.ts';
import { parameter, someOf } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { sortedByKey } from '../http/paging.ts';

/** The line is its second part. */
const keyOfStretch = (row: z.output<typeof runningTimeSchema>) => [
  ...keyOfFacets(row),
  row.nextStation,
  row.band ?? '',
];

export function addHeadwayRoutes(api: Api): void {
  listRoute(api, 'headways', {
    operationId: 'listHeadways',
    summary: 'Time between departures, bunching, gaps and waits, in seconds',
    description:
      'From observed visits, beside the planned headways. By default, a row for each line on the latest day.',
    query: { by, ...FILTERS, ...COMPARE },
    row: headwaySchema,
    columns: ({ query }) => columnsOf(headwaySchema, query.compare !== undefined),
    keyOf: keyOfFacets,
    async rows(asked) {
      const { history, period, other } = await periodsAsked(api, asked);
      return compared((of) => headwayRows(history, of, selectionOf(asked.query)), COMPARED.headways, period, other);
    },
  });

  listRoute(api, 'running-times', {
    operationId: 'listRunningTimes',
    summary: 'Seconds over each stretch of a line, planned and observed, with speed and a suggested time',
    description: 'From trips that were seen at both ends of a stretch. By default, on the latest day.',
    query: {
      by: someOf(['hour', 'band', 'day', 'dayKind', 'week', 'month']).default([]).describe('Splits the rows further.'),
      ...FILTERS,
      between: z.enum(STRETCH_KINDS).default('stops'),
      percentile: parameter(PERCENTILE_EXPECTED, percentileOf)
        .default(DEFAULT_PERCENTILE)
        .describe('For `percentileTime` and `suggested`.'),
      bands: hourList
        .optional()
        .describe(`The hours at which time bands begin: ${DEFAULT_BANDS} by default. Implies \`by=band\`.`),
      ...COMPARE,
    },
    row: runningTimeSchema,
    columns: ({ query }) => columnsOf(runningTimeSchema, query.compare !== undefined),
    keyOf: keyOfStretch,
    async rows(asked) {
      const { query, after } = asked;
      const { history, period, other } = await periodsAsked(api, asked);
      const bands = query.bands ?? (query.by.includes('band') ? DEFAULT_BANDS : undefined);
      const selection = selectionOf(query);
      const batches = await lineBatches(history, period, selection.only, String(after?.[1] ?? ''));
      return (async function* () {
        for (const only of batches) {
          const rowsOf = (of: Period) => runningTimeRows(history, of, { ...selection, only }, { ...query, bands });
          yield sortedByKey(await compared(rowsOf, COMPARED.runningTimes, period, other), keyOfStretch);
        }
      })();
    },
  });
}
