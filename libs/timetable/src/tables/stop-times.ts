import { at } from '@linepulse/model';
import { NONE, type StopTimes, TIMINGS } from '../content.ts';
import type { TableReader } from '../files/table-reader.ts';
import { parseTime } from '../files/times.ts';
import type { Findings } from '../findings.ts';
import { ListPacker, Numbering } from '../packed.ts';
import type { Stop, Timing } from '../timetable.ts';
import { type Call, interpolate, timedSpan, unwrapMidnight } from './planned-times.ts';
import { SequencedRows } from './sequenced-rows.ts';

const TIMEPOINTS = [null, false, true];

export async function readStopTimes(reader: TableReader, tripIds: Numbering, stops: Stop[]): Promise<StopTimes> {
  const stopIds = new Numbering(stops.map(({ id }) => id));
  const rows = new SequencedRows(tripIds.size, 3);
  let marksTimepoints = false;

  await reader.read('stop_times', ['trip_id', 'stop_id', 'stop_sequence'], (row) => {
    const trip = tripIds.indexOf(row.id('trip_id'));
    const stop = stopIds.indexOf(row.id('stop_id'));
    const sequence = row.integer('stop_sequence');
    if (trip === undefined) return row.skip('unknown', 'trip_id');
    if (stop === undefined) return row.skip('unknown', 'stop_id');
    if (sequence === null) return row.skip('unreadable', 'stop_sequence');
    const arrival = parseTime(row.text('arrival_time'));
    const departure = parseTime(row.text('departure_time'));
    const timepoint = row.flag('timepoint');
    marksTimepoints ||= timepoint === true;
    // The timepoint shares the stop's integer, which saves a sixth of the import's memory.
    const stopAndTimepoint = stop * TIMEPOINTS.length + TIMEPOINTS.indexOf(timepoint);
    rows.add(trip, sequence, [stopAndTimepoint, arrival ?? departure ?? NONE, departure ?? arrival ?? NONE]);
  });
  return pack(rows, tripIds.list(), marksTimepoints, reader.findings);
}

function pack(rows: SequencedRows, tripIds: string[], marksTimepoints: boolean, findings: Findings): StopTimes {
  const patterns = new ListPacker(3 * rows.count);
  const profiles = new ListPacker(2 * rows.count);
  const patternOfTrip = new Int32Array(tripIds.length);
  const profileOfTrip = new Int32Array(tripIds.length);
  const startOfTrip = new Int32Array(tripIds.length);
  let count = 0;

  for (const [trip, id] of tripIds.entries()) {
    const calls = callsOf(rows, trip, id, findings);
    const pattern: number[] = [];
    for (const call of calls) pattern.push(call.stop, call.sequence, TIMINGS.indexOf(timingOf(call, marksTimepoints)));
    interpolate(calls);
    const start = calls[0]?.departure ?? NONE;
    const profile: number[] = [];
    for (const call of calls) profile.push(call.arrival - start, call.departure - start);

    patternOfTrip[trip] = patterns.add(pattern);
    profileOfTrip[trip] = profiles.add(profile);
    startOfTrip[trip] = start;
    count += calls.length;
  }
  return { count, patterns: patterns.finish(), profiles: profiles.finish(), patternOfTrip, profileOfTrip, startOfTrip };
}

function callsOf(rows: SequencedRows, trip: number, id: string, findings: Findings): Call[] {
  const onRepeat = () => findings.skippedRow('stop_times.txt', 'stop_sequence', 'repeated', id);
  const listed = rows.inOrder(trip, onRepeat).map((row) => ({
    stop: Math.floor(rows.value(row, 0) / TIMEPOINTS.length),
    timepoint: at(TIMEPOINTS, rows.value(row, 0) % TIMEPOINTS.length),
    sequence: rows.sequence(row),
    arrival: rows.value(row, 1),
    departure: rows.value(row, 2),
  }));
  const calls = timedSpan(listed);
  if (calls.length < listed.length) {
    findings.add('untimed-ends', 'stop_times.txt: trips lost the stops at their ends that have no time.', id);
  }
  if (unwrapMidnight(calls)) {
    findings.add('wrapped-times', 'stop_times.txt: times that fall back at midnight were read as 24:00 and later.', id);
  }
  return calls;
}

function timingOf(call: Call, marksTimepoints: boolean): Timing {
  if (call.arrival === NONE) return 'interpolated';
  return marksTimepoints && call.timepoint === false ? 'approximate' : 'exact';
}
