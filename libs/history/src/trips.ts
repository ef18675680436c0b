import { addDays } from '@linepulse/model';
import type { ObservedTrip, StopVisit } from '@linepulse/observing';
import { loadTrips, observedDays, type TripFilter } from '@linepulse/statistics/visits';
import type { History } from './history.ts';
import type { Period } from './period.ts';

const PAGE_TRIPS = 200;

/** Whether a visit lies between the ends of a period that were given as times. */
export function isInPeriod(visit: StopVisit, { fromTime, toTime }: Period): boolean {
  const time = visit.actualDeparture ?? visit.actualArrival ?? visit.plannedDeparture;
  if (time === null) return fromTime === null && toTime === null;
  return time >= (fromTime ?? time) && time < (toTime ?? time + 1);
}

/** The trips of a period in pages, by service date and then key. */
export async function* tripPages(
  history: History,
  period: Period,
  filter: Pick<TripFilter, 'line' | 'tripId' | 'place'>,
  after?: Pick<ObservedTrip, 'serviceDate' | 'key'>,
): AsyncGenerator<ObservedTrip[]> {
  // The small hours belong to the service day before.
  const fromDate = period.fromTime === null ? period.fromDate : addDays(period.fromDate, -1);
  const { db } = history.source;
  // A day at a time, so that a filter which few trips pass does not hold the database for long.
  for (const { serviceDate: date } of await observedDays(db, history.network)) {
    if (date < fromDate || date > period.toDate || date < (after?.serviceDate ?? date)) continue;
    const wanted = { ...filter, network: history.network, fromDate: date, toDate: date };
    let last = after?.serviceDate === date ? after : undefined;
    do {
      history.signal?.throwIfAborted();
      const page = await loadTrips(db, wanted, { after: last, limit: PAGE_TRIPS });
      yield page;
      last = page[PAGE_TRIPS - 1];
    } while (last);
  }
}
