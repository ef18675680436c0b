import { accuracyRows, accuracySchema, COMPARED, columnsOf, compared, FACETS, type Period } from '@linepulse/history';
import { PREDICTION_SOURCES } from '@linepulse/model';
import { ACCURACY, BUCKET_NAMES } from '@linepulse/statistics/accuracy';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { flushForReading } from '../history/open.ts';
import { COMPARE, FILTERS, keyOfFacets, periodsAsked, selectionOf } from '../history/question.ts';
import { id, several, someOf } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';

export function addAccuracyRoute(api: Api): void {
  listRoute(api, 'accuracy', {
    operationId: 'listAccuracy',
    summary: 'How good predictions were, by the ETA Accuracy Benchmark, with their coverage',
    description: 'Five rows for each source of predictions and each group: one for each bucket, and the overall one.',
    query: {
      by: someOf(['feed', 'network', ...FACETS])
        .default(['feed'])
        .describe('What a row stands for. Give several, with commas. Sources of predictions are always kept apart.'),
      feed: several(id).optional().describe("A feed's id; repeat it for several."),
      source: z.enum(PREDICTION_SOURCES).optional().describe("Only the feeds' own predictions, or only our forecasts."),
      ...FILTERS,
      ...COMPARE,
    },
    row: accuracySchema,
    columns: ({ query }) => columnsOf(accuracySchema, query.compare !== undefined),
    keyOf: (row) => [...keyOfFacets(row), row.source, row.feed, BUCKET_NAMES.indexOf(row.bucket)],
    async rows(asked) {
      const { query, network } = asked;
      await flushForReading(api, network.id, ACCURACY);
      const { history, period, other } = await periodsAsked(api, asked);
      const filter = { feed: query.feed && new Set(query.feed), source: query.source };
      const rowsOf = (of: Period) => accuracyRows(history, of, selectionOf(query), filter);
      return compared(rowsOf, COMPARED.accuracy, period, other);
    },
  });
}
