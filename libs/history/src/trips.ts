import { addDays } from '@linepulse/model';
import type { ObservedTrip, StopVisit } from '@linepulse/observing';
import { loadTrips, type TripFilter } from '@linepulse/statistics/visits';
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
  filter: Pick<TripFilter, 'line' | 'tripId'>,
  after?: Pick<ObservedTrip, 'serviceDate' | 'key'>,
): AsyncGenerator<ObservedTrip[]> {
  // The small hours belong to the service day before.
  const fromDate = period.fromTime === null ? period.fromDate : addDays(period.fromDate, -1);
  const wanted = { ...filter, network: history.network, fromDate, toDate: period.toDate };
  for (let last = after; ; ) {
    history.signal?.throwIfAborted();
    const page = await loadTrips(history.source.db, wanted, { after: last, limit: PAGE_TRIPS });
    yield page;
    if (page.length < PAGE_TRIPS) return;
    last = page.at(-1);
  }
}
