import { at } from '@linepulse/base';
import { NONE, type StopTimes, TIMINGS } from '../content.ts';
import type { Row } from '../files/row.ts';
import type { TableReader } from '../files/table-reader.ts';
import { parseTime, TIME_ADVICE } from '../files/times.ts';
import type { Findings } from '../findings.ts';
import { Numbering } from '../numbering.ts';
import { ListPacker } from '../packed.ts';
import type { Stop } from '../timetable.ts';
import { BoardingColumns } from './boarding.ts';
import {
  type Call,
  interpolate,
  mendDayLate,
  runsBackward,
  timedSpan,
  timingsAlong,
  unwrapMidnight,
} from './planned-times.ts';
import { SequencedRows } from './sequenced-rows.ts';

const TIMEPOINTS = [null, false, true];

type StopTimeRows = SequencedRows<
  [sequence: number, stop: number, arrival: number, dwell: number, timepoint: number, boarding: number]
>;

const ZONE_COLUMNS = ['location_id', 'location_group_id'];
const REQUIRED_COLUMNS = ['trip_id', ['stop_id', ...ZONE_COLUMNS], 'stop_sequence'];

interface Known {
  tripIds: Numbering;
  stops: Stop[];
  /** Whether a trip's times are in another time zone, and are left out. */
  isForeign(trip: number): boolean;
}

/** GTFS-Flex: a ride that is booked, in a zone or within a window of time, and not a call at a planned time. */
function isOnDemand(row: Row): boolean {
  if (row.text('stop_id') === null) return ZONE_COLUMNS.some((column) => row.text(column) !== null);
  if (row.text('start_pickup_drop_off_window') === null) return false;
  return (row.text('arrival_time') ?? row.text('departure_time')) === null;
}

export async function readStopTimes(reader: TableReader, { tripIds, stops, isForeign }: Known) {
  const stopIds = new Numbering(stops.map(({ id }) => id));
  const rows: StopTimeRows = new SequencedRows(tripIds.size, 6);
  const boarding = new BoardingColumns(reader.findings);
  let hasTimepoints = false;
  let hasOnDemand = false;

  const rowCount = await reader.read('stop_times', REQUIRED_COLUMNS, (row) => {
    if (isOnDemand(row)) {
      hasOnDemand = true;
      return;
    }
    const trip = tripIds.indexOf(row.id('trip_id'));
    const stop = stopIds.indexOf(row.id('stop_id'));
    const sequence = row.integer('stop_sequence');
    if (trip === undefined) return row.skip('unknown', 'trip_id');
    if (isForeign(trip)) return;
    if (stop === undefined) return row.skip('unknown', 'stop_id');
    if (sequence === null) return row.skip('unreadable', 'stop_sequence');
    const arrival = timeIn(row, 'arrival_time', reader.findings);
    const departure = timeIn(row, 'departure_time', reader.findings);
    const timepoint = row.flag('timepoint');
    hasTimepoints ||= timepoint !== false && (arrival ?? departure) !== null;
    const first = arrival ?? departure ?? NONE;
    rows.add(trip, [
      sequence,
      stop,
      first,
      (departure ?? first) - first,
      TIMEPOINTS.indexOf(timepoint),
      boarding.read(row),
    ]);
  });
  reader.findings.refuseIfMostlyUnreadable('stop_times.txt', rowCount, TIME_ADVICE);
  return { stopTimes: pack(rows, tripIds.list(), hasTimepoints, boarding, reader.findings), hasOnDemand };
}

function timeIn(row: Row, column: string, findings: Findings): number | null {
  const text = row.text(column);
  const time = parseTime(text);
  if (text !== null && time === null) findings.ignoredValue(row.file, column, text);
  return time;
}

function pack(
  rows: StopTimeRows,
  tripIds: string[],
  hasTimepoints: boolean,
  boarding: BoardingColumns,
  findings: Findings,
): StopTimes {
  const patterns = new ListPacker(3);
  const profiles = new ListPacker(1);
  const patternOfTrip = new Int32Array(tripIds.length);
  const profileOfTrip = new Int32Array(tripIds.length);
  const startOfTrip = new Int32Array(tripIds.length);
  let count = 0;

  for (const [trip, id] of tripIds.entries()) {
    const calls = callsOf(rows, trip, id, findings);
    const pattern: number[] = [];
    const timingOf = timingsAlong(calls, hasTimepoints);
    for (const call of calls) pattern.push(call.stop, call.sequence, TIMINGS.indexOf(timingOf(call)));
    interpolate(calls);
    const start = calls[0]?.departure ?? NONE;
    const profile: number[] = [];
    for (const call of calls) profile.push(call.arrival - start, call.departure - start);

    patternOfTrip[trip] = patterns.add(pattern);
    profileOfTrip[trip] = profiles.add(profile);
    startOfTrip[trip] = start;
    boarding.addTrip(calls.map((call) => call.boarding));
    count += calls.length;
  }
  return {
    count,
    patterns: patterns.finish(),
    profiles: profiles.finish(),
    patternOfTrip,
    profileOfTrip,
    startOfTrip,
    ...boarding.finish(),
  };
}

function callsOf(rows: StopTimeRows, trip: number, id: string, findings: Findings): Call[] {
  const onRepeat = () => findings.skippedRow('stop_times.txt', 'stop_sequence', 'repeated', id);
  const listed = rows.inOrder(trip, onRepeat).map(([sequence, stop, arrival, dwell, timepoint, boarding]) => ({
    stop,
    sequence,
    arrival,
    departure: arrival + dwell,
    timepoint: at(TIMEPOINTS, timepoint),
    boarding,
  }));
  const calls = timedSpan(listed);
  if (calls.length < listed.length) {
    findings.add('untimed-ends', 'stop_times.txt: trips lost the stops at their ends that have no time.', id);
  }
  if (mendDayLate(calls)) {
    findings.add('times-a-day-late', 'stop_times.txt: times a day later than those around them were moved back.', id);
  }
  if (unwrapMidnight(calls)) {
    const message = 'stop_times.txt: trips whose times start again at midnight were read as 24:00 and later.';
    findings.add('wrapped-times', message, id);
  }
  if (runsBackward(calls)) findings.add('backward-times', 'stop_times.txt: trips have times that run backward.', id);
  return calls;
}
