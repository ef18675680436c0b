import { isoTime } from '@linepulse/model';
import { readTrail, triplessKey } from '@linepulse/statistics/positions';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { id, instant, number } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';

export const pointSchema = z
  .object({
    time: instant,
    lat: z.number(),
    lon: z.number(),
    speed: number.describe("The feed's, else worked out from the point before."),
    delay: number,
    vehicle: z.string(),
    gap: z.boolean().describe('The way from the point before is not known: draw no line to this one.'),
  })
  .meta({ id: 'TrailPoint' });

const POINTS = { row: pointSchema, keyOf: (point: { time: string }) => [point.time] };

export function addTrailRoutes(api: Api): void {
  const { broker, config } = api.runtime;
  const trailOf = async (network: string, tripKey: string, vehicle: string | undefined) => {
    const points = await readTrail(broker, network, { tripKey, vehicle, spanSeconds: config.retention.trailsSeconds });
    return points.map(({ time, ...point }) => ({ time: isoTime(time), ...point }));
  };

  listRoute(api, 'trips/:key/trail', {
    operationId: 'listTripTrail',
    summary: 'Where a trip has been',
    description: 'Every point of its last minutes, and the older ones thinned. Empty if it has had no position.',
    params: { key: id.describe("A trip's `key`, or a vehicle's `tripKey`.") },
    query: { vehicle: id.optional().describe('One of several on the trip. By default, the one that went furthest.') },
    ...POINTS,
    rows: ({ network, params, query }) => trailOf(network.id, params.key, query.vehicle),
  });

  listRoute(api, 'vehicles/:id/trail', {
    operationId: 'listVehicleTrail',
    summary: 'Where a vehicle has been on its present trip, or on none',
    description: 'Every point of its last minutes, and the older ones thinned.',
    params: { id },
    ...POINTS,
    async rows({ network, params }) {
      const { state } = await api.mirrors.current(network);
      const tripKey = state.shown('vehicle').find(({ key }) => key === params.id)?.value.tripKey;
      return trailOf(network.id, tripKey ?? triplessKey(params.id), params.id);
    },
  });
}
