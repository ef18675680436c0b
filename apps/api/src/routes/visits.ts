import { isInPeriod, tripPages } from '@linepulse/history';
import { OCCUPANCIES, parseStartDate, VISIT_SOURCES } from '@linepulse/model';
import { presentVisit, visitsOf } from '@linepulse/observing';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { openHistory } from '../history/open.ts';
import { direction, PERIOD } from '../history/question.ts';
import { id, instant, number, text } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import type { Key } from '../http/paging.ts';

const visitSchema = z
  .object({
    tripKey: z.string(),
    tripId: text,
    serviceDate: z.string(),
    startTime: text,
    line: text,
    direction: number,
    stop: text,
    station: text,
    sequence: number,
    position: z.int().describe("Its place among the trip's visits, from 1."),
    plannedArrival: instant.nullable(),
    plannedDeparture: instant.nullable(),
    actualArrival: instant.nullable(),
    actualDeparture: instant.nullable(),
    delay: number,
    source: z.enum(VISIT_SOURCES),
    timing: z.enum(['exact', 'approximate', 'interpolated']).nullable(),
    isFirst: z.boolean(),
    isLast: z.boolean(),
    skipped: z.boolean(),
    vehicleId: text,
    precision: number.describe('How many seconds the time that decides its delay could be off.'),
    occupancy: z.enum(OCCUPANCIES).nullable().describe('How full the vehicle was on leaving.'),
    occupancyPercent: number,
  })
  .meta({ id: 'Visit' });

// The database orders trip keys by their bytes, which is not how strings compare here.
const asBytes = (key: string) => Buffer.from(key).toString('hex');

const serviceDateSchema = z.string().refine((date) => parseStartDate(date) === date);

/** Just before the trip that a page ended in, as it may have more visits. */
function resumeAt(after: Key | null) {
  const [serviceDate, bytes] = z.tuple([serviceDateSchema, z.hex(), z.number()]).safeParse(after).data ?? [];
  if (serviceDate === undefined || bytes === undefined) return undefined;
  return { serviceDate, key: [...Buffer.from(bytes, 'hex').toString().replaceAll('\0', '')].slice(0, -1).join('') };
}

export function addVisitRoute(api: Api): void {
  listRoute(api, 'visits', {
    operationId: 'listVisits',
    summary: 'Each trip at each stop where it was seen, or said to skip',
    description: '`from` and `to` may also be ISO 8601 times, and then `to` is not part of the range.',
    query: {
      ...PERIOD,
      line: id.optional(),
      direction: direction.optional(),
      tripId: id.optional(),
      stop: id.optional(),
      station: id.optional(),
      source: z.enum(VISIT_SOURCES).optional(),
    },
    row: visitSchema,
    keyOf: (visit) => [visit.serviceDate, asBytes(visit.tripKey), visit.position],
    async rows({ network, query, after, signal }) {
      const history = await openHistory(api, network, signal);
      const resumed = resumeAt(after);
      // A later page stays on its cursor's day, even though the latest day has moved on.
      const isDefault = [query.date, query.from, query.to].every((end) => end === undefined);
      const period = await history.period(isDefault ? { date: resumed?.serviceDate } : query);
      const filters = ['direction', 'stop', 'station', 'source'] as const;
      return (async function* () {
        for await (const trips of tripPages(
          history,
          period,
          { line: query.line, tripId: query.tripId, place: query.stop ?? query.station },
          resumed,
        )) {
          yield trips
            .flatMap((trip) => visitsOf(trip).map((visit, index) => ({ visit, position: index + 1 })))
            .filter(
              ({ visit }) =>
                isInPeriod(visit, period) && filters.every((name) => (query[name] ?? visit[name]) === visit[name]),
            )
            .map(({ visit, position }) => ({ ...presentVisit(visit), position }));
        }
      })();
    },
  });
}
