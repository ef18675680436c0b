import { headwayRows, runningTimeRows } from '@linepulse/history';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { openHistory } from '../history/open.ts';
import { by, FACET_COLUMNS, FILTERS, keyOfFacets, RANGE_COLUMNS, selectionOf } from '../history/question.ts';
import { number, someOf, text } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';

export const headwaySchema = z
  .object({
    ...FACET_COLUMNS,
    count: z.number().describe('Headways measured.'),
    meanHeadway: number,
    plannedHeadway: number,
    bunched: number.describe('Below 25 % of the planned headway.'),
    gapped: number.describe('Above 150 % of it.'),
    bunchedShare: number,
    gappedShare: number,
    meanWait: number.describe('Of a rider who comes at random.'),
    plannedWait: number,
    excessWait: number,
    ...RANGE_COLUMNS,
  })
  .meta({ id: 'Headways' });

const runningTimeSchema = z
  .object({
    ...FACET_COLUMNS,
    nextStation: z.string(),
    nextStationName: text,
    count: z.number().describe('Trips seen at both stations.'),
    planned: number.describe('The mean planned for those trips.'),
    mean: number,
    p50: z.number(),
    p90: z.number(),
    lost: number.describe('The mean growth of the delay, with the time spent at the next station.'),
    interpolated: z.boolean().describe('Whether the timetable leaves a time blank at either end.'),
    ...RANGE_COLUMNS,
  })
  .meta({ id: 'RunningTime' });

export function addHeadwayRoutes(api: Api): void {
  listRoute(api, 'headways', {
    summary: 'Time between departures, bunching, gaps and waits, in seconds',
    query: { by, ...FILTERS },
    row: headwaySchema,
    keyOf: keyOfFacets,
    async rows({ network, query, signal }) {
      const history = await openHistory(api, network, signal);
      return headwayRows(history, await history.period(query), selectionOf(query));
    },
  });

  listRoute(api, 'running-times', {
    summary: 'Seconds from each station to the next, planned and observed',
    query: { by: someOf(['hour', 'day', 'dayKind']).default([]).describe('Splits the rows further.'), ...FILTERS },
    row: runningTimeSchema,
    keyOf: (row) => [...keyOfFacets(row), row.nextStation],
    async rows({ network, query, signal }) {
      const history = await openHistory(api, network, signal);
      return runningTimeRows(history, await history.period(query), selectionOf(query));
    },
  });
}
