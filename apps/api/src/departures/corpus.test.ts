import { readFileSync } from 'node:fs';
import { groupBy } from '@linepulse/base';
import { importTimetable } from '@linepulse/timetable';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { networkWith } from '@linepulse/tools/testing/departures';
import { decodeFeed, type PlainFeed } from '@linepulse/tools/testing/feed-rules';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { unzipSync } from 'fflate';
import { DateTime } from 'luxon';
import { describe, expect, it } from 'vitest';

// The rules of docs/concepts/delays.md, worked out the slow way from the raw files, as far as these feeds need them.

type Row = Record<string, string>;
type Update = NonNullable<NonNullable<PlainFeed['entity']>[number]['tripUpdate']>;
interface Call {
  stop: string;
  planned: number | null;
  expected: number | null;
  status: string;
  mayBoard: boolean;
}

function rowsOf(csv: string): Row[] {
  const cellsOf = (line: string) => line.replaceAll(/"[^"]*"/g, (quoted) => quoted.replaceAll(/[",]/g, '')).split(',');
  const [columns = [], ...rows] = csv.trim().split(/\r?\n/).map(cellsOf);
  return rows.map((cells) => Object.fromEntries(columns.map((column, place) => [column, cells[place] ?? ''])));
}

const secondsOf = (time = '') => time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);

function plannedCalls(rows: Row[], dayStart: number, update: Update | undefined, now: number): Call[] {
  const updates = new Map<number, NonNullable<Update['stopTimeUpdate']>[number]>();
  let last = -1;
  for (const said of update?.stopTimeUpdate ?? []) {
    const isThere = (row: Row) => (said.stopId ?? row.stop_id) === row.stop_id;
    let call = rows.findIndex((row) => Number(row.stop_sequence) === said.stopSequence && isThere(row));
    if (call < 0 && said.stopId) call = rows.findIndex((row, index) => index > last && isThere(row));
    if (call < 0) continue;
    updates.set(call, said);
    last = call;
  }
  let delay = update?.delay ?? null;
  const calls = rows.map((row, call): Call => {
    const isLast = call === rows.length - 1;
    const [arrives, leaves] = [dayStart + secondsOf(row.arrival_time), dayStart + secondsOf(row.departure_time)];
    const { arrival, departure, scheduleRelationship } = updates.get(call) ?? {};
    const lateIn = arrival?.time ? arrival.time - arrives : arrival?.delay;
    const lateOut = departure?.time ? departure.time - leaves : departure?.delay;
    const planned = isLast ? arrives : leaves;
    const base = { stop: row.stop_id ?? '', planned, expected: planned, mayBoard: !isLast && row.pickup_type !== '1' };
    if (update?.trip.scheduleRelationship === 'CANCELED') return { ...base, status: 'cancelled' };
    if (scheduleRelationship === 'SKIPPED') return { ...base, status: 'skipped' };
    delay = scheduleRelationship === 'NO_DATA' ? null : ((isLast ? (lateIn ?? lateOut) : (lateOut ?? lateIn)) ?? delay);
    return delay === null
      ? { ...base, status: 'scheduled' }
      : { ...base, status: 'predicted', expected: planned + delay };
  });
  const lastMade = calls.findLastIndex(({ status, expected }) => status === 'predicted' && (expected ?? 0) < now);
  return calls.filter(({ status }, call) => status !== 'scheduled' || call > lastMade);
}

function naiveDepartures(zip: Uint8Array, feed: PlainFeed): Map<string, string[]> {
  const files = unzipSync(zip);
  const table = (name: string): Row[] => rowsOf(new TextDecoder().decode(files[`${name}.txt`]));
  const now = feed.header.timestamp ?? 0;
  const today = DateTime.fromSeconds(now, { zone: table('agency')[0]?.agency_timezone }).set({
    hour: 12,
    minute: 0,
    second: 0,
  });
  const stopTimes = groupBy(table('stop_times'), (row) => row.trip_id);
  const updates = (feed.entity ?? []).flatMap(({ tripUpdate }) => tripUpdate ?? []);
  const isPlanned = ({ trip }: Update) => stopTimes.has(trip.tripId) && trip.scheduleRelationship !== 'ADDED';
  const runs: [string | undefined, Call[]][] = [];
  for (const noon of [-1, 0, 1].map((days) => today.plus({ days }))) {
    const date = noon.toFormat('yyyyMMdd');
    const weekday = noon.toFormat('cccc', { locale: 'en' }).toLowerCase();
    const usual = table('calendar').filter(
      (row) => row[weekday] === '1' && `${row.start_date}` <= date && date <= `${row.end_date}`,
    );
    const services = new Set(usual.map((row) => row.service_id));
    for (const row of table('calendar_dates').filter((each) => each.date === date))
      services[row.exception_type === '1' ? 'add' : 'delete'](row.service_id);
    const isToday = (update: Update) => (update.trip.startDate ?? today.toFormat('yyyyMMdd')) === date;
    const told = new Map(
      updates.filter((each) => isPlanned(each) && isToday(each)).map((each) => [each.trip.tripId, each]),
    );
    for (const { trip_id, service_id } of table('trips')) {
      if (!services.has(service_id) && !told.has(trip_id)) continue;
      const rows = (stopTimes.get(trip_id) ?? []).sort((a, b) => Number(a.stop_sequence) - Number(b.stop_sequence));
      runs.push([trip_id, plannedCalls(rows, noon.toSeconds() - 43_200, told.get(trip_id), now)]);
    }
  }
  for (const { trip, stopTimeUpdate = [] } of updates.filter((each) => !isPlanned(each))) {
    const calls = stopTimeUpdate.map(({ stopId = '', arrival, departure }, place) => {
      const mayBoard = place < stopTimeUpdate.length - 1 || (place === 0 && departure !== undefined);
      return {
        stop: stopId,
        planned: null,
        expected: departure?.time ?? arrival?.time ?? null,
        status: 'predicted',
        mayBoard,
      };
    });
    runs.push([trip.tripId, calls]);
  }
  const boards = new Map(table('stops').map((row): [string, string[]] => [row.stop_id ?? '', []]));
  const parents = new Map(table('stops').map((row) => [row.stop_id, row.parent_station]));
  for (const [tripId, calls] of runs) {
    for (const { stop, planned, expected, status, mayBoard } of calls) {
      if (mayBoard && expected !== null && expected >= now && expected <= now + 3_600)
        for (const place of [stop, parents.get(stop) ?? ''])
          boards.get(place)?.push(`${tripId} ${planned} ${expected} ${status}`);
    }
  }
  return boards;
}

describe.skipIf(corpusIsAbsent)('real departures', () => {
  const runtimes = useRuntimes();
  const seconds = (instant: string | null) => instant && Date.parse(instant) / 1000;

  it.each([
    ['halifax', 'TripUpdates.pb', 'google_transit.zip'],
    ['bart-2019', 'bart-trip-updates.pb', 'bart-rt.zip'],
  ])('equal a naive calculation at every stop of %s', { timeout: 120_000 }, async (folder, file, gtfs) => {
    const [body, zip] = [readFileSync(corpusPath('snapshots', folder, file)), corpusPath('snapshots', folder, gtfs)];
    const { accept, departures } = await networkWith(runtimes, await importTimetable(zip));
    await accept(body);
    const boards = naiveDepartures(readFileSync(zip), decodeFeed(body));
    expect([...boards.values()].flat().filter((row) => row.endsWith('predicted')).length).toBeGreaterThan(500);
    for (const [stop, board] of boards) {
      const rows = await departures(`stop=${encodeURIComponent(stop)}&scope=stop`);
      const given = rows.map(
        (row) => `${row.tripId} ${seconds(row.plannedTime)} ${seconds(row.expectedTime)} ${row.status}`,
      );
      expect(given.sort(), stop).toEqual(board.sort());
    }
  });
});
