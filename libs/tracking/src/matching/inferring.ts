import { getOrCreate } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { addDays, localDate, MINUTE, serviceDayStart, type TripInstance, tripKey } from '@linepulse/model';
import { isMeasurable, secondsAt, type Timetable } from '@linepulse/timetable';
import { type Route, routeOf } from '../geometry/route.ts';
import { delayAt } from '../place.ts';
import type { Fix, Track, TrackerState } from '../state.ts';
import { SILENT_SECONDS } from '../timing/driving.ts';

/** A vehicle shows its direction of travel by moving this far. */
const MOVED_METRES = 80;
const ON_ROUTE_METRES = 50;
/** A trip fits if the vehicle would be no later on it than this. */
const MAX_MISFIT_SECONDS = 40 * MINUTE;

/** Running early is much rarer than running late. */
export const misfitOf = (delay: number): number => (delay < 0 ? -3 * delay : delay);

/** The places on a route to which a vehicle may have driven forward between two fixes. */
function placesReached(route: Route, from: Fix, to: Fix): number[] {
  const moved = metresBetween(from, to);
  const on = (fix: Fix) => route.feetOf(fix).flatMap((foot) => (foot.offMetres <= ON_ROUTE_METRES ? foot.metres : []));
  const starts = on(from);
  return on(to).filter((end) => starts.some((start) => end - start > moved / 2 && end - start < 3 * moved));
}

function* tripsFitting(timetable: Timetable, line: string, from: Fix, to: Fix) {
  const today = localDate(to.time, timetable.timeZone);
  const reached = new Map<Route, number[]>();
  for (const serviceDate of [addDays(today, -1), today, addDays(today, 1)]) {
    const dayStart = serviceDayStart(serviceDate, timetable.timeZone);
    const seconds = to.time - dayStart;
    for (const planned of timetable.tripsOnDay(line, serviceDate)) {
      if (!isMeasurable(planned) || seconds < secondsAt(planned.departures, 0) - MAX_MISFIT_SECONDS) continue;
      if (seconds > secondsAt(planned.arrivals, planned.arrivals.length - 1) + MAX_MISFIT_SECONDS) continue;
      const plan = { timetable, planned, dayStart };
      const route = routeOf(plan);
      if (!route) continue;
      const places = getOrCreate(reached, route, () => placesReached(route, from, to));
      const misfit = Math.min(...places.map((metres) => misfitOf(delayAt({ plan, route }, metres, to.time) ?? 0)));
      if (misfit > MAX_MISFIT_SECONDS) continue;
      const name = { tripId: planned.id, serviceDate, startTime: null, line, direction: planned.direction };
      yield { misfit, trip: { key: tripKey(name), ...name, timetableId: timetable.id } };
    }
  }
}

/** The trip of a vehicle that names only its line, if just one fits its direction, its place and the other vehicles. */
export function inferTrip(
  { leads }: TrackerState,
  timetable: Timetable,
  line: string,
  { fixes, vehicleId }: Track,
  fix: Fix,
): TripInstance | null {
  const from = fixes.findLast((earlier) => metresBetween(earlier, fix) >= MOVED_METRES);
  if (!from || fix.time - from.time > SILENT_SECONDS || !timetable.lines.has(line)) return null;
  const free = [...tripsFitting(timetable, line, from, fix)].filter(({ trip, misfit }) => {
    const lead = leads.get(trip.key);
    if (!lead?.place || !lead.isRunning) return true;
    if (lead.place.isFinished) return false;
    // Another's guess rules a trip out only if it is the better one.
    return (
      lead.isLost || lead.vehicleId === vehicleId || (lead.place.isInferred && misfit < misfitOf(lead.place.delay ?? 0))
    );
  });
  const [best, second] = free.sort((a, b) => a.misfit - b.misfit);
  return best && (!second || second.misfit > 2 * best.misfit + 3 * MINUTE) ? best.trip : null;
}
