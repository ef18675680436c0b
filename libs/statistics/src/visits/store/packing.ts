import { at } from '@linepulse/base';
import { isoDate, OCCUPANCIES, VISIT_SOURCES } from '@linepulse/model';
import type { Candidate, ObservedTrip, SettledTrip, StopVisit, TripRecord } from '@linepulse/observing';
import { packWords, unpackWords } from './words.ts';

// The view `observed_visits` reads the same bits.
const TIMINGS = [null, 'exact', 'approximate', 'interpolated'] as const;
const [FIRST, LAST, SKIPPED] = [16, 32, 64];

const flagsOf = (visit: StopVisit): number =>
  VISIT_SOURCES.indexOf(visit.source) |
  (TIMINGS.indexOf(visit.timing) << 2) |
  (visit.isFirst ? FIRST : 0) |
  (visit.isLast ? LAST : 0) |
  (visit.skipped ? SKIPPED : 0);

const unlessEmpty = (values: (number | null)[]) => (values.some((value) => value !== null) ? values : null);

/** A row of `observed_trips`, as JSON. */
export type TripRow = ReturnType<typeof packTrip>;

export function packTrip(network: string, { trip, evidence }: SettledTrip) {
  const { visits, firstSeen } = trip;
  const offset = (time: number | null) => (time === null ? null : time - firstSeen);
  const vehicleIds = [...new Set(visits.map(({ vehicleId }) => vehicleId))].filter((id) => id !== null);
  const words = evidence?.length === 1 ? packWords(at(evidence, 0).visits, visits, firstSeen) : null;
  return {
    network,
    service_date: isoDate(trip.serviceDate),
    trip_key: trip.key,
    trip_id: trip.tripId,
    start_time: trip.startTime,
    line: trip.line,
    direction: trip.direction,
    timetable_id: trip.timetableId,
    status: trip.status,
    added: trip.added,
    copy_of: trip.copyOf ?? null,
    is_replacement: trip.isReplacement ?? false,
    first_seen: firstSeen,
    last_seen: trip.lastSeen,
    stops: visits.map(({ stop }) => stop),
    stations: visits.map(({ stop, station }) => (station === stop ? null : station)),
    sequences: visits.map(({ sequence }) => (sequence === null ? null : sequence | 0)),
    planned_arrivals: visits.map((visit) => offset(visit.plannedArrival)),
    planned_departures: visits.map((visit) => offset(visit.plannedDeparture)),
    actual_arrivals: visits.map((visit) => offset(visit.actualArrival)),
    actual_departures: visits.map((visit) => offset(visit.actualDeparture)),
    flags: visits.map(flagsOf),
    vehicle_ids: vehicleIds,
    vehicles: visits.map(({ vehicleId }) => (vehicleId === null ? null : vehicleIds.indexOf(vehicleId) + 1)),
    is_dated: trip.isDated,
    status_at: trip.statusAt,
    said_at: visits.map((visit) => offset(visit.saidAt)),
    noticed_at: visits.map((visit) => offset(visit.noticedAt)),
    precisions: unlessEmpty(visits.map(({ precision }) => precision ?? null)),
    occupancies: unlessEmpty(visits.map(({ occupancy }) => (occupancy ? OCCUPANCIES.indexOf(occupancy) : null))),
    occupancy_percents: unlessEmpty(visits.map(({ occupancyPercent }) => occupancyPercent ?? null)),
    words,
    evidence: words ? null : evidence,
  };
}

const timeAt = (row: TripRow, offset: number | null | undefined): number | null =>
  typeof offset === 'number' ? row.first_seen + offset : null;

function unpackVisit(row: TripRow, index: number): StopVisit {
  const flags = at(row.flags, index);
  const sequence = at(row.sequences, index);
  return {
    stop: at(row.stops, index),
    station: row.stations[index] ?? at(row.stops, index),
    sequence: sequence === null ? null : sequence >>> 0,
    plannedArrival: timeAt(row, row.planned_arrivals[index]),
    plannedDeparture: timeAt(row, row.planned_departures[index]),
    timing: at(TIMINGS, (flags >> 2) & 3),
    actualArrival: timeAt(row, row.actual_arrivals[index]),
    actualDeparture: timeAt(row, row.actual_departures[index]),
    source: at(VISIT_SOURCES, flags & 3),
    precision: row.precisions?.[index] ?? null,
    occupancy: OCCUPANCIES[row.occupancies?.[index] ?? -1] ?? null,
    occupancyPercent: row.occupancy_percents?.[index] ?? null,
    isFirst: (flags & FIRST) > 0,
    isLast: (flags & LAST) > 0,
    skipped: (flags & SKIPPED) > 0,
    vehicleId: row.vehicle_ids[(row.vehicles[index] ?? 0) - 1] ?? null,
  };
}

const tripWith = <Visit>(row: TripRow, visits: Visit[]) => ({
  key: row.trip_key,
  tripId: row.trip_id,
  serviceDate: row.service_date.replaceAll('-', ''),
  startTime: row.start_time,
  line: row.line,
  direction: row.direction,
  timetableId: row.timetable_id,
  status: row.status,
  statusAt: row.status_at,
  added: row.added,
  copyOf: row.copy_of ?? undefined,
  isReplacement: row.is_replacement || undefined,
  firstSeen: row.first_seen,
  lastSeen: row.last_seen,
  visits,
});

export const unpackTrip = (row: TripRow): ObservedTrip =>
  tripWith(
    row,
    row.flags.map((_, index) => unpackVisit(row, index)),
  );

/** Added in place: a copy of every visit would cost more than all the rest of a merge. */
function unpackCandidate(row: TripRow, index: number): Candidate {
  const visit = unpackVisit(row, index) as Candidate;
  visit.saidAt = timeAt(row, row.said_at[index]) ?? row.first_seen;
  visit.noticedAt = timeAt(row, row.noticed_at[index]);
  return visit;
}

/** All that was written to a row and still matters. */
export function recordsIn(row: TripRow): TripRecord[] {
  if (row.evidence) return row.evidence;
  const visitAt = (index: number) => unpackCandidate(row, index);
  const words = row.words
    ? unpackWords(row.words, visitAt, row.first_seen)
    : row.flags.map((_, index) => visitAt(index));
  return [Object.assign(tripWith(row, words), { isDated: row.is_dated })];
}
