import { type Departure, departuresAt } from '@linepulse/departures';
import { DAY, HOUR } from '@linepulse/model';
import { stationOf } from '@linepulse/timetable';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { departureSchema, rowMaker } from '../departures/rows.ts';
import { observedTrip, tripStopRows, tripStopSchema } from '../departures/trip-stops.ts';
import { id, lines, parameter } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { notFound } from '../http/problems.ts';

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: HOUR };

const within = parameter('a time of up to 24h, such as 30m, 2h, or 900 for seconds', (text) => {
  const [, amount, unit = ''] = /^(\d{1,5})([smh]?)$/.exec(text) ?? [];
  const seconds = Number(amount) * (UNIT_SECONDS[unit] ?? 1);
  return seconds > 0 && seconds <= DAY ? seconds : undefined;
});

export function addDepartureRoutes(api: Api): void {
  listRoute(api, 'departures', {
    operationId: 'listDepartures',
    summary: 'The next departures at a stop or station',
    description: 'The timetable merged with the predictions of every working feed, soonest first.',
    query: {
      stop: id.describe('A stop or a station.'),
      line: lines.optional(),
      within: within.optional().describe('How far ahead to look: `30m`, `2h`, or seconds. An hour by default.'),
      scope: z
        .enum(['station', 'stop'])
        .default('station')
        .describe('`stop` leaves out the other platforms of its station.'),
      arrivals: z
        .enum(['true', 'false'])
        .default('false')
        .describe("Also list calls where riders only alight, such as a trip's last."),
    },
    row: departureSchema,
    keyOf: (row) => [row.expectedTime ?? '', row.tripKey, row.sequence ?? 0, row.stop ?? ''],
    async rows({ network, query }) {
      const view = await api.outlooks.current(network);
      const { outlook } = view;
      const station = stationOf(query.stop, outlook.timetables);
      const found = departuresAt(outlook, station, outlook.now + (query.within ?? HOUR));
      const { names } = view.state;
      // A feed may name stops that its timetable lacks.
      if (names.timetable?.stops.size && !names.stop(query.stop) && outlook.runsAt(station).length === 0)
        throw notFound(`There is no stop "${query.stop}". The path "stops" lists them.`);
      const isWhole = query.scope === 'station' || query.stop === station;
      const isWanted = ({ run, call, stop, mayBoard, mayAlight }: Departure) =>
        (mayBoard || (mayAlight && query.arrivals === 'true')) &&
        (isWhole || stop === query.stop || call.stop === query.stop) &&
        (!query.line || query.line.has(run.trip.line ?? ''));
      const wanted = found.filter(isWanted);
      return wanted.map(rowMaker(view, wanted));
    },
  });

  listRoute(api, 'trips/:key/stops', {
    operationId: 'listTripStops',
    summary: 'Every call of one trip',
    description: 'In travel order: what was observed at the calls behind it, and what is expected at those ahead.',
    params: { key: id.describe("A trip's `key`, or the `tripKey` of a departure, a vehicle or a visit.") },
    row: tripStopSchema,
    keyOf: (row) => [row.position],
    async rows({ network, params: { key } }) {
      const view = await api.outlooks.current(network);
      const run = view.outlook.runNamed(key);
      const rows = tripStopRows(view, run, await observedTrip(api, network.id, key, run, view.outlook.now));
      if (!rows) throw notFound(`There is no trip "${key}".`);
      return rows;
    },
  });
}
