import { messageOf } from '@linepulse/base';
import { DEPARTURE_STATUSES, departuresOf, type Run, type RunCall } from '@linepulse/departures';
import { addDays, HOUR, isoOrNull, localDate, parseStartDate, partsOfKey } from '@linepulse/model';
import { delayOfVisit, type ObservedTrip, type StopVisit } from '@linepulse/observing';
import { loadTrips, VISITS } from '@linepulse/statistics/visits';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { flushForReading } from '../history/open.ts';
import { instant } from '../http/fields.ts';
import type { View } from './outlooks.ts';
import { DEPARTURE, rowMaker } from './rows.ts';

export const tripStopSchema = z
  .object({
    position: z.int().describe("Its place among the trip's calls, from 1."),
    ...DEPARTURE,
    status: z
      .enum([...DEPARTURE_STATUSES, 'passed'])
      .describe('A `passed` call has the time and the delay that were observed, or null.'),
    actualArrival: instant.nullable(),
    actualDeparture: instant.nullable(),
  })
  .meta({ id: 'TripStop' });

/** The trip's visits so far. While the database is away, what lies ahead is still told. */
export async function observedTrip(api: Api, network: string, key: string, run: Run | null, now: number) {
  const [tripId, ...parts] = partsOfKey(key);
  const date = run?.trip.serviceDate ?? parseStartDate(parts[tripId ? 0 : 2] ?? null);
  const today = localDate(now, 'utc');
  const filter = { network, key, fromDate: date ?? addDays(today, -2), toDate: date ?? addDays(today, 1) };
  try {
    await flushForReading(api, network, VISITS);
    const trips = await loadTrips(api.runtime.db, filter, { limit: 4 });
    // A key with no date comes back every day.
    return trips.findLast(({ lastSeen }) => date !== null || !run || lastSeen > now - SAME_RUN_SECONDS);
  } catch (error) {
    if (!run) throw error;
    api.runtime.log.debug(`The visits of a trip cannot be read: ${messageOf(error)}`);
    return undefined;
  }
}

const SAME_RUN_SECONDS = 6 * HOUR;

const callOfVisit = (visit: StopVisit): RunCall => ({
  call: null,
  isLast: visit.isLast,
  stop: visit.stop,
  assignedStop: null,
  sequence: visit.sequence,
  plannedArrival: visit.plannedArrival,
  plannedDeparture: visit.plannedDeparture,
  arrival: null,
  departure: null,
  delay: null,
  isSkipped: visit.skipped,
});

/** The run with the calls that a feed no longer lists put before the others, and the visit of each call. */
function withVisits(run: Run, visits: readonly StopVisit[]) {
  const visitOf = new Map<RunCall, StopVisit>();
  const dropped: RunCall[] = [];
  for (const visit of visits) {
    const isIt = (call: RunCall) =>
      !visitOf.has(call) &&
      (visit.sequence === null || call.sequence === null || visit.sequence === call.sequence) &&
      (visit.stop === call.stop || (visit.sequence !== null && visit.sequence === call.sequence && call.call !== null));
    const listed = run.calls.find(isIt);
    const call = listed ?? callOfVisit(visit);
    if (!listed && run.plan?.dayStart == null) dropped.push(call);
    visitOf.set(call, visit);
  }
  return {
    visitOf,
    whole: { ...run, calls: [...dropped, ...run.calls], callsBehind: run.callsBehind + dropped.length },
  };
}

/** @param known null for a trip that only history knows */
export function tripStopRows(view: View, known: Run | null, observed: ObservedTrip | undefined) {
  const past = observed && { trip: observed, plan: null, isCancelled: false, calls: [], callsBehind: 0, said: null };
  const told = known ?? past;
  if (!told) return null;
  // Feeds forget a cancelled trip after a while.
  const run = { ...told, isCancelled: told.said ? told.isCancelled : observed?.status === 'cancelled' };
  const { whole, visitOf } = withVisits(run, observed?.visits ?? []);
  const departures = departuresOf(whole, view.outlook.now);
  const rowOf = rowMaker(view, departures);
  const actualTimeOf = (call: RunCall) => {
    const { actualArrival = null, actualDeparture = null } = visitOf.get(call) ?? {};
    return call.isLast ? (actualArrival ?? actualDeparture) : actualDeparture;
  };
  const lastLeft = whole.calls.findLastIndex((call) => actualTimeOf(call) !== null);
  return departures.map((departure): z.output<typeof tripStopSchema> => {
    const { call, place, status, isBehind } = departure;
    const visit = visitOf.get(call);
    const actualArrival = isoOrNull(visit?.actualArrival);
    const row = { position: place + 1, ...rowOf(departure), actualArrival };
    const actualDeparture = isoOrNull(visit?.actualDeparture);
    const wasSeen = actualArrival !== null || actualDeparture !== null;
    const isDropped = status === 'cancelled' || status === 'skipped';
    if ((isDropped && !wasSeen) || !(isBehind || place <= lastLeft)) return { ...row, actualDeparture };
    const unsaid = { source: null, feed: null, asOf: null, ageSeconds: null, alerts: [] };
    return {
      ...row,
      ...unsaid,
      actualDeparture,
      status: visit?.skipped ? 'skipped' : 'passed',
      expectedTime: isoOrNull(actualTimeOf(call) ?? visit?.actualArrival),
      delay: visit ? delayOfVisit(visit) : null,
      occupancy: visit?.occupancy ?? null,
      occupancyPercent: visit?.occupancyPercent ?? null,
    };
  });
}
