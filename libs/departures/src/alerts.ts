import { type Alert, type AlertSelector, gtfsTime, isActive } from '@linepulse/model';
import { isOfType, stationOf, type Timetables } from '@linepulse/timetable';
import type { Departure } from './calls.ts';

const fits = <Value>(wanted: Value | null, actual: Value | null | undefined) => wanted === null || wanted === actual;

export const selectsAnything = ({ agency, line, routeType, tripId, stop }: AlertSelector): boolean =>
  (agency ?? line ?? routeType ?? tripId ?? stop) !== null;

/** The fields of a selector apply together. One that names a station takes in its platforms, but not the reverse. */
function selects(selector: AlertSelector, { run, call, stop }: Departure, around: Timetables): boolean {
  const { trip, plan } = run;
  if (!fits(selector.line, trip.line) || !fits(selector.tripId, trip.tripId)) return false;
  const isAt = (id: string | null) => id !== null && (id === selector.stop || stationOf(id, around) === selector.stop);
  if (selector.stop !== null && !isAt(stop) && !isAt(call.stop)) return false;
  const line = around.inUse[0]?.lines.get(trip.line ?? '');
  const startTime = trip.startTime ?? (plan && gtfsTime(plan.planned.departures[0] ?? 0));
  // A timetabled trip runs once a day, so its id and date say all.
  const isOnlyRun = selector.tripId !== null && trip.startTime === null;
  return (
    selectsAnything(selector) &&
    fits(selector.direction, trip.direction) &&
    fits(selector.serviceDate, trip.serviceDate ?? selector.serviceDate) &&
    (isOnlyRun || fits(selector.startTime, startTime)) &&
    (selector.routeType === null || !line || isOfType(line, selector.routeType)) &&
    // A timetable with one agency need not name it.
    fits(selector.agency, line?.agency ?? selector.agency)
  );
}

/** Whether an alert is about a call, and active when it is due. */
export const appliesTo = (alert: Alert, departure: Departure, now: number, around: Timetables): boolean =>
  alert.selectors.some((selector) => selects(selector, departure, around)) &&
  isActive(alert, departure.expectedTime ?? now);

/** A quick test for the alerts that could apply to any of some calls. */
export function mayApplyTo(departures: readonly Departure[], around: Timetables): (alert: Alert) => boolean {
  const stops = departures.flatMap(({ stop, call }) => [stop ?? [], call.stop ?? []].flat());
  const places = new Set<string | null>([null, ...stops, ...stops.map((stop) => stationOf(stop, around))]);
  const lines = new Set([null, ...departures.map(({ run }) => run.trip.line)]);
  const trips = new Set([null, ...departures.map(({ run }) => run.trip.tripId)]);
  return ({ selectors }) =>
    selectors.some(({ stop, line, tripId }) => places.has(stop) && lines.has(line) && trips.has(tripId));
}
