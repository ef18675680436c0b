import { appliesTo, DEPARTURE_STATUSES, type Departure, headwayOf, mayApplyTo, type Run } from '@linepulse/departures';
import { DELAY_SOURCES, isoOrNull, OCCUPANCIES } from '@linepulse/model';
import { z } from 'zod';
import { instant, number, text } from '../http/fields.ts';
import type { View } from './outlooks.ts';

export const DEPARTURE = {
  tripKey: z.string(),
  tripId: text,
  serviceDate: text,
  line: text,
  lineName: text,
  direction: number,
  headsign: text.describe("The call's `stop_headsign`, else the trip's."),
  stop: text.describe('Where the call is made.'),
  stopName: text,
  plannedStop: text.describe("The timetable's stop, where a feed has moved the call to another."),
  sequence: number,
  plannedTime: instant.nullable(),
  expectedTime: instant.nullable(),
  delay: number.describe('Seconds; late is positive. Null is unknown, not on time.'),
  status: z.enum(DEPARTURE_STATUSES),
  source: z.enum(DELAY_SOURCES).nullable().describe('`position` marks our own forecast. Null if `scheduled`.'),
  feed: text,
  asOf: instant.nullable().describe('When this was said. Null if `scheduled`.'),
  ageSeconds: number.describe('How long ago that was.'),
  isArrival: z.boolean().describe("Nobody may board: it is the trip's last stop, or one only for alighting."),
  isAdded: z.boolean().describe('The trip is extra to the timetable.'),
  headwaySeconds: number.describe('Set where the trip keeps only a headway, so that a scheduled time is a rough one.'),
  vehicleId: text,
  occupancy: z.enum(OCCUPANCIES).nullable().describe('How full its vehicle is now.'),
  occupancyPercent: number,
  alerts: z
    .array(z.object({ id: z.string(), feed: z.string(), header: text, effect: text }))
    .describe('Those about this call that are active when it is due.'),
};

export const departureSchema = z.object(DEPARTURE).meta({ id: 'Departure' });
export type DepartureRow = z.output<typeof departureSchema>;

/** The vehicle on a run, from a feed that is working. Of several, the one that the run's own feed names. */
export function vehicleOf({ state, working }: View, { trip, said }: Run) {
  const vehicles = state.vehiclesOn(trip).filter(({ feed }) => working.has(feed));
  return (vehicles.find(({ vehicle }) => vehicle.key === said?.vehicleId) ?? vehicles[0])?.vehicle;
}

/** Gives the function that makes a row of each of some calls. */
export function rowMaker(view: View, departures: readonly Departure[]): (departure: Departure) => DepartureRow {
  const { state, outlook } = view;
  const { names } = state;
  const { now, timetables } = outlook;
  const mayApply = mayApplyTo(departures, timetables);
  const alerts = [...state.held('alert')].flatMap(({ feed, source }) =>
    source.entity === 'alert' && mayApply(source.value) ? { feed, alert: source.value } : [],
  );
  return (departure) => {
    const { run, call, stop, status } = departure;
    const { trip } = run;
    const said = status === 'scheduled' ? null : run.said;
    const vehicle = run.isCancelled ? undefined : vehicleOf(view, run);
    const destination = run.plan ? null : run.calls.findLast(({ isLast }) => isLast)?.stop;
    return {
      tripKey: trip.key,
      tripId: trip.tripId,
      serviceDate: trip.serviceDate,
      line: trip.line,
      lineName: names.line(trip.line)?.name ?? vehicle?.lineName ?? null,
      direction: trip.direction,
      headsign: departure.headsign ?? vehicle?.headsign ?? names.stop(destination ?? null)?.name ?? null,
      stop,
      stopName: names.stop(stop)?.name ?? null,
      plannedStop: stop === call.stop ? null : call.stop,
      sequence: call.sequence,
      plannedTime: isoOrNull(departure.plannedTime),
      expectedTime: isoOrNull(departure.expectedTime),
      delay: departure.delay,
      status,
      source: said?.source ?? null,
      feed: said?.feed ?? null,
      asOf: isoOrNull(said?.asOf),
      ageSeconds: said && Math.max(0, now - said.asOf),
      isArrival: !departure.mayBoard,
      isAdded: trip.added ?? false,
      headwaySeconds: headwayOf(run),
      vehicleId: run.said?.vehicleId ?? vehicle?.key ?? null,
      occupancy: vehicle?.occupancy ?? null,
      occupancyPercent: vehicle?.occupancyPercent ?? null,
      alerts: alerts
        .filter(({ alert }) => appliesTo(alert, departure, now, timetables))
        .map(({ feed, alert: { key, header, effect } }) => ({ id: key, feed, header, effect })),
    };
  };
}
