import { timeDistance } from '@linepulse/history';
import { HOUR } from '@linepulse/model';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { openHistory } from '../history/open.ts';
import { direction } from '../history/question.ts';
import { id, instant, number, text } from '../http/fields.ts';
import { invalidRequest } from '../http/problems.ts';
import { networkRoute } from '../http/route.ts';
import { TIME_RANGE, timeRangeOf } from '../http/time-range.ts';

const MAX_HOURS = 48;

const callSchema = z.object({
  stopIndex: z.int().describe('Its place in `stops`.'),
  plannedArrival: instant.nullable(),
  plannedDeparture: instant.nullable(),
  actualArrival: instant.nullable(),
  actualDeparture: instant.nullable(),
  skipped: z.boolean(),
});

export const diagramSchema = z
  .object({
    line: z.string(),
    direction: number,
    directions: z.array(number).describe('All that the line has.'),
    from: instant,
    to: instant,
    toScale: z.boolean().describe('False where the stops have no positions, and are spaced evenly.'),
    watched: z.array(z.object({ from: instant, to: instant })).describe('Outside these, no trip could be seen.'),
    stops: z.array(
      z.object({ stop: z.string(), station: z.string(), name: text, distance: z.number().describe('Metres.') }),
    ),
    trips: z.array(
      z.object({
        tripKey: text,
        tripId: text,
        serviceDate: z.string(),
        headsign: text,
        status: z.enum(['observed', 'listed', 'cancelled', 'never-seen']),
        calls: z.array(callSchema),
      }),
    ),
  })
  .meta({ id: 'TimeDistance' });

export function addTimeDistanceRoute(api: Api): void {
  networkRoute(api, 'time-distance', {
    operationId: 'getTimeDistance',
    summary: 'Planned and observed trips along one direction of a line',
    description: `By default, the latest three hours of data; at most ${MAX_HOURS}.`,
    query: { line: id, direction: direction.optional(), ...TIME_RANGE },
    response: diagramSchema,
    async answer({ network, query, signal }) {
      const history = await openHistory(api, network, signal);
      const { from, to } = timeRangeOf(query, history.timeZone, api.runtime.clock());
      if (from !== undefined && to !== undefined && to - from > MAX_HOURS * HOUR) {
        throw invalidRequest(`A diagram spans at most ${MAX_HOURS} hours.`);
      }
      return timeDistance(history, { line: query.line, direction: query.direction, from, to });
    },
  });
}
