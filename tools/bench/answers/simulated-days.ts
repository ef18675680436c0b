import { at, getOrCreate, range } from '@linepulse/base';
import { DAY, floorTo, HOUR, localHour, MINUTE, serviceDayStart, tripKey } from '@linepulse/model';
import type { Candidate, TripRecord } from '@linepulse/observing';
import type { City, TrueVisit } from '@linepulse/simulator';
import { noCounts } from '@linepulse/statistics/accuracy';
import { packTrip } from '@linepulse/statistics/visits';
import { addSamples, type FeedWindow, noHistograms, rollUpNext, storeWindow } from '@linepulse/statistics/windows';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';

export const [NETWORK, FEED] = ['city', 'trips'];
const WINDOW_SECONDS = 5 * MINUTE;
/** Of a trip between two stops, at a poll every 20 s. */
const SAMPLES_PER_VISIT = 4;
const TRIPS_PER_INSERT = 1_000;

function recordOf(calls: TrueVisit[], timetable: Timetable): TripRecord {
  const { tripId, serviceDate, startTime, line, direction, plannedDeparture: start, outcome } = at(calls, 0);
  const timings = timetable.trip(tripId)?.pattern.timings;
  const isTimed = startTime === null;
  const visits = (outcome === 'cancelled' ? [] : calls).map(
    (call, index): Candidate => ({
      stop: call.stop,
      station: call.station,
      sequence: call.sequence,
      plannedArrival: isTimed ? call.plannedArrival : null,
      plannedDeparture: isTimed ? call.plannedDeparture : null,
      timing: timings?.[index] ?? null,
      actualArrival: call.actualArrival,
      actualDeparture: call.actualDeparture,
      source: 'position',
      precision: 15,
      occupancy: index % 5 === 0 ? 'STANDING_ROOM_ONLY' : 'MANY_SEATS_AVAILABLE',
      occupancyPercent: (start + 7 * index) % 100,
      isFirst: index === 0,
      isLast: call.isLast,
      skipped: call.outcome === 'skipped',
      vehicleId: call.vehicleId,
      saidAt: call.plannedDeparture,
      noticedAt: null,
    }),
  );
  const name = { tripId, serviceDate, startTime, line, direction };
  const seen = { firstSeen: start, lastSeen: at(calls, calls.length - 1).plannedArrival, statusAt: start };
  const status = outcome === 'cancelled' ? 'cancelled' : 'listed';
  return {
    ...name,
    ...seen,
    key: tripKey(name),
    timetableId: isTimed ? timetable.id : null,
    status,
    added: false,
    isDated: true,
    visits,
  };
}

/** The trips of a service day, some at a time. */
function* tripsOn(city: City, date: string): Iterable<TrueVisit[][]> {
  const start = serviceDayStart(date, city.timeZone);
  const trips = new Map<string, TrueVisit[]>();
  for (const visit of city.trueVisits(start - HOUR, start + 30 * HOUR)) {
    if (visit.serviceDate !== date) continue;
    getOrCreate(trips, `${visit.tripId} ${visit.startTime}`, () => []).push(visit);
    if (!visit.isLast || trips.size < TRIPS_PER_INSERT) continue;
    yield [...trips.values()];
    trips.clear();
  }
  yield [...trips.values()];
}

function addToWindows(
  windows: Map<number, FeedWindow>,
  { line, station, plannedDeparture, actualDeparture }: TrueVisit,
) {
  if (actualDeparture === null) return;
  const start = floorTo(actualDeparture, WINDOW_SECONDS);
  const { histograms } = getOrCreate(windows, start, () => {
    return { feed: FEED, start, seconds: WINDOW_SECONDS, snapshots: 15, partial: false, histograms: noHistograms() };
  });
  for (const [dimension, id] of [
    ['network', NETWORK],
    ['line', line],
    ['station', station],
  ] as const) {
    const histogram = getOrCreate(histograms[dimension], id, () => new Map());
    addSamples(histogram, Math.round(actualDeparture - plannedDeparture), SAMPLES_PER_VISIT);
  }
}

/** As many rows as scoring would make. Their counts are arbitrary. */
async function storeAccuracy(db: Database, date: string, places: Iterable<string>): Promise<void> {
  const patterns = range(97).map((seed) => noCounts().map((_, slot) => (seed * (slot + 3) ** 2) % 23));
  const rows = [...places].map((place, index) => `[${place},"{${patterns[index % patterns.length]}}"]`);
  while (rows.length > 0) {
    await db.query(
      `INSERT INTO accuracy_counts SELECT $1, $2, $3, 'feed', one ->> 0, (one ->> 1)::bigint, one ->> 2,
         (one ->> 3)::smallint, (one ->> 4)::integer[] FROM jsonb_array_elements($4) AS one`,
      [NETWORK, date, FEED, `[${rows.splice(0, 10_000)}]`],
    );
  }
}

/** Stores the simulator's truth for a service day as the writers would: its trips, delay windows and scores. */
export async function loadDay(db: Database, city: City, timetable: Timetable, date: string): Promise<void> {
  const { timeZone } = city;
  const [windows, places] = [new Map<number, FeedWindow>(), new Set<string>()];
  for (const trips of tripsOn(city, date)) {
    const rows = trips.map((calls) => packTrip(NETWORK, { trip: recordOf(calls, timetable), evidence: null }));
    const sql = 'INSERT INTO observed_trips SELECT * FROM json_populate_recordset(NULL::observed_trips, $1)';
    await db.query(sql, [JSON.stringify(rows)]);
    for (const visit of trips.flat()) {
      addToWindows(windows, visit);
      places.add(`"${visit.line}",${visit.direction},"${visit.station}",${localHour(visit.plannedArrival, timeZone)}`);
    }
  }
  await storeAccuracy(db, date, places);
  const end = serviceDayStart(date, timeZone) + DAY;
  for (const window of windows.values())
    if (window.start < end && window.start >= end - DAY)
      await storeWindow(db, window, { network: NETWORK, timeZone, nowMs: end * 1000 });
  while (await rollUpNext(db, Date.now()));
}
