import { COMPARED, columnsOf, compared, crowdingRows, crowdingSchema } from '@linepulse/history';
import type { Api } from '../api.ts';
import { by, COMPARE, FILTERS, keyOfFacets, periodsAsked, selectionOf } from '../history/question.ts';
import { listRoute } from '../http/list.ts';

export function addCrowdingRoute(api: Api): void {
  listRoute(api, 'crowding', {
    operationId: 'listCrowding',
    summary: 'How full vehicles were on leaving their stops, where the feed says',
    description: 'Visits by occupancy status. A visit is crowded with standing room only, or worse.',
    query: { by, ...FILTERS, ...COMPARE },
    row: crowdingSchema,
    columns: ({ query }) => columnsOf(crowdingSchema, query.compare !== undefined),
    keyOf: keyOfFacets,
    async rows(asked) {
      const { history, period, other } = await periodsAsked(api, asked);
      return compared((of) => crowdingRows(history, of, selectionOf(asked.query)), COMPARED.crowding, period, other);
    },
  });
}
