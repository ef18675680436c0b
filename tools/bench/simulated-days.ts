import { linkSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { at, getOrCreate } from '@linepulse/base';
import { History, type HistoryNetwork, type HistorySource } from '@linepulse/history';
import { DAY, HOUR, serviceDayStart, tripKey } from '@linepulse/model';
import { type Candidate, hashOfLine, type TripRecord } from '@linepulse/observing';
import type { City, TrueVisit } from '@linepulse/simulator';
import { packTrip, storeWatches } from '@linepulse/statistics/visits';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';
import { basisOf } from '../../libs/history/src/files/basis.ts';
import { copyPathOf, listedFiles } from '../../libs/history/src/files/closed-days.ts';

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
      occupancy: null,
      occupancyPercent: null,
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

/** Stores the simulator's truth for a service day, in the writer's own rows but without its search for namesakes. */
export async function loadDay(db: Database, network: string, city: City, timetable: Timetable, date: string) {
  const start = serviceDayStart(date, city.timeZone);
  const lineHashes = [...timetable.lines.keys()].map(hashOfLine);
  await storeWatches(db, network, [{ feed: 'trips', date, stretch: [start, start + DAY], lineHashes }], 0);

  const trips = new Map<string, TrueVisit[]>();
  const insert = async () => {
    const rows = [...trips.values()].map((calls) =>
      packTrip(network, { trip: recordOf(calls, timetable), evidence: null }),
    );
    trips.clear();
    await db.query('INSERT INTO observed_trips SELECT * FROM json_populate_recordset(NULL::observed_trips, $1)', [
      JSON.stringify(rows),
    ]);
  };
  for (const visit of city.trueVisits(start - HOUR, start + 30 * HOUR)) {
    if (visit.serviceDate !== date) continue;
    getOrCreate(trips, `${visit.tripId} ${visit.startTime}`, () => []).push(visit);
    if (visit.isLast && trips.size >= TRIPS_PER_INSERT) await insert();
  }
  await insert();
}

/** Writes some of a day's trips again, as the live pipeline does between two refreshes of a dashboard. */
export async function touchTrips(db: Database, network: string, date: string, count: number): Promise<void> {
  await db.query(
    `WITH day AS (UPDATE observed_days SET revision = revision + 1 WHERE network = $1 AND service_date = $2)
     UPDATE observed_trips SET last_seen = last_seen + 1 WHERE network = $1 AND service_date = $2 AND trip_key IN (
       SELECT trip_key FROM observed_trips WHERE network = $1 AND service_date = $2 ORDER BY first_seen DESC LIMIT $3
     )`,
    [network, date, count],
  );
}

/** Gives a day the file of another, closed one. A question reads no visits of such a day, so it cannot tell. */
export async function repeatDay(source: HistorySource, network: HistoryNetwork, model: string, date: string) {
  await storeWatches(source.db, network.id, [{ feed: 'trips', date, stretch: [0, 0], lineHashes: [] }], 0);
  const history = await History.open(source, network);
  const day = at(await history.days({ fromDate: date, toDate: date }), 0);
  const file = (await listedFiles(history)).get(model);
  if (!file) throw new Error('Simulate at least two days, as the last one is still open');
  const row = [network.id, date, basisOf(day, 0), 0, file.name];
  await source.db.query('INSERT INTO visit_files VALUES ($1, $2, $3, $4, $5)', row);
  const path = copyPathOf(history, { ...file, date });
  mkdirSync(dirname(path));
  linkSync(copyPathOf(history, file), path);
}
