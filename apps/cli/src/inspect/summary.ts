import { count } from '@linepulse/base';
import type { SnapshotReading, TripCounts } from '@linepulse/formats/gtfs-realtime';
import {
  isActive,
  isFromPosition,
  isoDate,
  isoTime,
  type Reject,
  type Snapshot,
  TRIP_STATUSES,
  type Trip,
  type Vehicle,
} from '@linepulse/model';
import { addSamples, type Histogram, statisticsOf } from '@linepulse/statistics/windows';
import type { Timetable } from '@linepulse/timetable';
import { counted, lateness, tally } from '../words.ts';

/** What any kind of source gives to be printed. */
export interface Inspection extends SnapshotReading {
  /** Such as "GTFS-Realtime in protobuf, 511 entities". */
  description: string;
  /** Where the snapshot time comes from, such as "from the header". */
  timeOrigin: string;
}

export type Row = [label: string, text: string];

const LATEST_TRIPS_SHOWN = 3;

const countOf = <Item>(items: Item[], test: (item: Item) => boolean): number => items.filter(test).length;

const lineCount = (entities: { line: string | null }[]): number =>
  new Set(entities.flatMap(({ line }) => line ?? [])).size;

const onLines = (entities: { line: string | null }[]): string =>
  count(entities.length) + (lineCount(entities) > 0 ? ` on ${counted(lineCount(entities), 'line')}` : '');

function timetableRow(timetable: Timetable | null): Row {
  if (!timetable) return ['Timetable', 'none; give one with --gtfs'];
  const { agencies, lines, tripCount, dates } = timetable;
  const owner = agencies.length === 1 ? (agencies[0]?.name ?? '1 agency') : `${agencies.length} agencies`;
  const span = dates ? `${isoDate(dates.first)} to ${isoDate(dates.last)}` : 'no dates';
  return ['Timetable', `${owner}: ${counted(lines.size, 'line')}, ${counted(tripCount, 'trip')}, ${span}`];
}

function matchRows({ matched, matchable }: TripCounts, tripCount: number): Row[] {
  const share = matchable > 0 ? ` (${Math.floor((100 * matched) / matchable)} %)` : '';
  const others = tripCount > matchable ? `; ${count(tripCount - matchable)} more added or by frequency` : '';
  return [['Matched', `${count(matched)} of ${counted(matchable, 'scheduled trip')}${share}${others}`]];
}

function delayRows(trips: Trip[], { running, runningWithoutDelay }: TripCounts, timetable: Timetable | null): Row[] {
  const measured = trips.flatMap(({ delay, ...trip }) =>
    trip.status === 'running' && delay !== null ? { ...trip, delay } : [],
  );
  if (running === 0) return [['Delays', 'no trip is running']];
  if (measured.length === 0) return [['Delays', `unknown for all ${counted(running, 'running trip')}`]];
  const histogram: Histogram = new Map();
  for (const { delay } of measured) addSamples(histogram, delay, 1);
  const { p50, p90, min } = statisticsOf([{ histogram, snapshots: 1 }]);
  const placed = countOf(measured, isFromPosition);
  const latest = measured
    .filter(({ delay }) => delay > 0)
    .sort((one, other) => other.delay - one.delay)
    .slice(0, LATEST_TRIPS_SHOWN);
  return [
    ['Delays', `known for ${counted(measured.length, 'running trip')}, unknown for ${count(runningWithoutDelay)}`],
    ...(placed > 0 ? [['', `${count(placed)} of them from the vehicles' positions`] satisfies Row] : []),
    ['', `median ${lateness(p50)}, 90th percentile ${lateness(p90)}, least ${lateness(min)}`],
    ...latest.map(
      (trip, rank): Row => [rank === 0 ? 'Most late' : '', `${lateness(trip.delay)}: ${placeOf(trip, timetable)}`],
    ),
  ];
}

function placeOf({ tripId, line, stop }: Trip, timetable: Timetable | null): string {
  const parts = [
    line && `line ${timetable?.lines.get(line)?.name ?? line}`,
    tripId && `trip ${tripId}`,
    stop && `next stop ${timetable?.stops.get(stop)?.name ?? stop}`,
  ];
  return parts.filter(Boolean).join(', ');
}

function tripRows({ snapshot: { trips }, counts }: Inspection, timetable: Timetable | null): Row[] {
  if (trips.length === 0) return [['Trips', 'none']];
  const statuses = tally(TRIP_STATUSES.map((status) => [countOf(trips, (trip) => trip.status === status), status]));
  return [
    ['Trips', `${onLines(trips)}: ${statuses}`],
    ...(timetable ? matchRows(counts, trips.length) : []),
    ...delayRows(trips, counts, timetable),
  ];
}

function vehicleRow(vehicles: Vehicle[], timetable: Timetable | null): Row {
  if (vehicles.length === 0) return ['Vehicles', 'none'];
  const placed = countOf(vehicles, ({ lat }) => lat !== null);
  const onTrips = countOf(vehicles, ({ trip }) => trip !== null);
  const matched = timetable ? ` (${count(countOf(vehicles, ({ trip }) => Boolean(trip?.timetableId)))} matched)` : '';
  return ['Vehicles', `${onLines(vehicles)}: ${count(placed)} with a position, ${count(onTrips)} on a trip${matched}`];
}

function alertRow({ alerts, time }: Snapshot): Row {
  if (alerts.length === 0) return ['Alerts', 'none'];
  const active = alerts.filter((alert) => isActive(alert, time));
  const text = active[0]?.header ?? active[0]?.description;
  return ['Alerts', `${count(alerts.length)}: ${count(active.length)} active${text ? `, such as "${text}"` : ''}`];
}

function rejectRows(rejects: Reject[]): Row[] {
  const broken = countOf(rejects, ({ outcome }) => outcome === 'error');
  const text = tally([
    [rejects.length - broken, 'skipped'],
    [broken, 'broken'],
  ]);
  return rejects.length === 0 ? [] : [['Left out', text]];
}

export function summaryOf(inspection: Inspection, timetable: Timetable | null): Row[] {
  const { snapshot, description, timeOrigin } = inspection;
  return [
    ['Content', description],
    ['Time', `${isoTime(snapshot.time)}, ${timeOrigin}`],
    timetableRow(timetable),
    ...tripRows(inspection, timetable),
    vehicleRow(snapshot.vehicles, timetable),
    alertRow(snapshot),
    ...rejectRows(snapshot.rejects),
  ];
}
