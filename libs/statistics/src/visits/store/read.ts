import type { ObservedTrip } from '@linepulse/observing';
import type { Database } from '@linepulse/store';
import { type TripRow, unpackTrip } from './packing.ts';

const PAGE_TRIPS = 500;

export interface TripFilter {
  network: string;
  /** Service dates as `YYYYMMDD`, both included. */
  fromDate?: string | undefined;
  toDate?: string | undefined;
  line?: string | undefined;
  tripId?: string | undefined;
  key?: string | undefined;
  /** A stop or a station that the trip visited. */
  place?: string | undefined;
}

export interface TripPage {
  after?: Pick<ObservedTrip, 'serviceDate' | 'key'> | undefined;
  limit: number;
}

/** One page of trips with their visits, by service date and then key. */
export async function loadTrips(db: Database, filter: TripFilter, { after, limit }: TripPage): Promise<ObservedTrip[]> {
  const rows = await db.query<{ trip: TripRow }>(
    `SELECT to_json(trip) AS trip FROM (
       SELECT * FROM observed_trips
       WHERE network = $1
         AND ($2::date IS NULL OR service_date >= $2) AND ($3::date IS NULL OR service_date <= $3)
         AND ($4::text IS NULL OR line = $4) AND ($5::text IS NULL OR trip_id = $5)
         AND ($6::date IS NULL OR (network, service_date, trip_key) > ($1, $6, $7::text))
         AND ($9::text IS NULL OR trip_key = $9) AND ($10::text IS NULL OR $10 = ANY (stops) OR $10 = ANY (stations))
       ORDER BY service_date, trip_key LIMIT $8
     ) trip`,
    [
      filter.network,
      filter.fromDate,
      filter.toDate,
      filter.line,
      filter.tripId,
      after?.serviceDate,
      after?.key,
      limit,
      filter.key,
      filter.place,
    ],
  );
  return rows.map(({ trip }) => unpackTrip(trip));
}

/** Every trip that fits, a page at a time, so that no transaction stays open. */
export async function* readTrips(db: Database, filter: TripFilter): AsyncGenerator<ObservedTrip> {
  let page: ObservedTrip[] = [];
  do {
    page = await loadTrips(db, filter, { after: page.at(-1), limit: PAGE_TRIPS });
    yield* page;
  } while (page.length === PAGE_TRIPS);
}

export interface ObservedDay {
  serviceDate: string;
  /** Grows whenever one of the day's trips is written. */
  revision: number;
  writtenAt: Date;
}

/** The service dates on which a network has trips, in order. */
export const observedDays = (db: Database, network: string): Promise<ObservedDay[]> =>
  db.query(
    `SELECT to_char(service_date, 'YYYYMMDD') AS "serviceDate", revision, written_at AS "writtenAt"
     FROM observed_days WHERE network = $1 ORDER BY service_date`,
    [network],
  );
