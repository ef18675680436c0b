import type { NetworkConfig } from '@linepulse/config';
import { type EntityType, TRIP_STATUSES } from '@linepulse/model';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { bbox, id, lines, someOf } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { varyBy } from '../http/route.ts';
import { selectsStop } from '../live/alerts.ts';
import type { Filter } from '../live/filter.ts';
import { languagesIn, translated } from '../live/languages.ts';
import { alertSchema, tripSchema, vehicleSchema } from '../live/shapes.ts';

export function addLiveRoutes(api: Api): void {
  async function live<Type extends EntityType>(network: NetworkConfig, entity: Type, filter: Filter) {
    const { state } = await api.mirrors.current(network);
    return { values: state.shown(entity, filter).map(({ value }) => value), names: state.names };
  }

  listRoute(api, 'trips', {
    operationId: 'listTrips',
    summary: 'The trips that the feeds hold now',
    description: 'Each with its status, its next stop and its delay in seconds.',
    query: {
      line: lines.optional(),
      status: someOf(TRIP_STATUSES).optional(),
      key: id.optional().describe("One trip, as a vehicle's `tripKey` names it."),
    },
    row: tripSchema,
    keyOf: (trip) => [trip.key, trip.feed],
    async rows({ network, query: { line, status, key } }) {
      const { values } = await live(network, 'trip', { line });
      return values.filter((trip) => (status?.includes(trip.status) ?? true) && (key ?? trip.key) === trip.key);
    },
  });

  listRoute(api, 'vehicles', {
    operationId: 'listVehicles',
    summary: 'The vehicles that the feeds hold now',
    description: "Each with its latest position and its trip's delay in seconds.",
    query: { line: lines.optional(), bbox: bbox.optional() },
    row: vehicleSchema,
    keyOf: (vehicle) => [vehicle.id, vehicle.feed],
    rows: async ({ network, query }) => (await live(network, 'vehicle', query)).values,
  });

  listRoute(api, 'alerts', {
    operationId: 'listAlerts',
    summary: 'The alerts that are active now',
    description: 'Alerts begin and end by the clock, whether or not their feed changes.',
    query: {
      line: lines.optional(),
      stop: id
        .optional()
        .describe('Alerts that name this stop or station. With `line`, not those for other lines there.'),
      lang: z
        .string()
        .max(200)
        .optional()
        .describe('Languages for the texts, such as `sv,fi`. Overrides Accept-Language.'),
    },
    row: alertSchema,
    keyOf: (alert) => [alert.id, alert.feed],
    async rows({ network, query: { line, stop, lang }, reply }) {
      const languages = languagesIn(lang ?? reply.request.headers['accept-language'] ?? '');
      varyBy(reply, 'Accept-Language');
      const { values, names } = await live(network, 'alert', stop === undefined ? { line } : {});
      return values
        .filter(({ selectors }) => stop === undefined || selectors.some((one) => selectsStop(one, stop, line, names)))
        .map((alert) => translated(alert, languages));
    },
  });
}
