import { type Tables, timetableFrom, timetableOfZip, timetableZip } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { deserializeTimetable, serializeTimetable } from './serialize.ts';
import { servesRiders, type Timetable } from './timetable.ts';

const STOP_TIMES = 'trip_id,arrival_time,departure_time,stop_id,stop_sequence,timepoint';

/** Trip t1, over the stops A to D, with the given rows of stop_times.txt. */
const withStopTimes = (...rows: string[]) =>
  timetableFrom({
    trips: [{ trip_id: 't1' }, { trip_id: 't2' }],
    stops: 'stop_id,stop_lat,stop_lon\nA,60,25\nB,60,25\nC,60,25\nD,60,25',
    stop_times: [STOP_TIMES, ...rows].join('\n'),
  });

const stopsOf = (timetable: Timetable) => timetable.trip('t1')?.pattern.stops.map(({ id }) => id);
const counts = ({ findings }: Timetable) => findings.map(({ message, count }) => [message, count]);

describe('stop times', () => {
  it('reads short hours and times past midnight', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A 7:05:00, B 18:00:00, C 27:40:00' } });
    expect(timetable.trip('t1')?.departures).toEqual([25_500, 64_800, 99_600]);
  });

  it('sorts rows by sequence as a number, among the rows of other trips', async () => {
    const timetable = await withStopTimes(
      't1,08:10,08:10,C,20',
      't2,09:00,09:00,D,1',
      't1,08:00,08:00,A,1',
      't1,,,B,5',
    );
    expect(stopsOf(timetable)).toEqual(['A', 'B', 'C']);
    expect(timetable.trip('t1')).toMatchObject({
      departures: [28_800, 29_100, 29_400],
      pattern: { sequences: [1, 5, 20], timings: ['exact', 'interpolated', 'exact'] },
    });
  });

  it('gives each call its pickup, drop-off and headsign, also once stored', async () => {
    const imported = await timetableFrom({
      trips: [{ trip_id: 't1' }, { trip_id: 't2' }],
      stops: 'stop_id,stop_lat,stop_lon\nA,60,25\nB,60,25\nC,60,25',
      stop_times: [
        'trip_id,departure_time,stop_id,stop_sequence,pickup_type,drop_off_type,stop_headsign',
        ...['t1,08:20,C,3,3,2,', 't1,08:00,A,1,0,1,Centre', 't1,08:10,B,2,1,1,Harbour'],
        ...['t2,09:00,A,1,,,', 't2,09:10,B,2,7,,', 't2,09:20,C,3,,,'],
      ].join('\n'),
    });
    const timetable = deserializeTimetable(serializeTimetable(imported));
    const [one, other] = ['t1', 't2'].map((id) => timetable.trip(id)?.pattern);
    expect(one).toMatchObject({
      pickups: ['regular', 'none', 'driver'],
      dropOffs: ['none', 'none', 'phone'],
      headsigns: ['Centre', 'Harbour', null],
    });
    expect(one && [0, 1, 2].map((call) => servesRiders(one, call))).toEqual([true, false, true]);
    expect(other).toMatchObject({ pickups: ['regular', 'regular', 'regular'], headsigns: [null, null, null] });
    expect(timetable.findings).toMatchObject([{ code: 'unreadable-values', example: '7' }]);
  });

  it('keeps the largest sequence that a realtime feed can name', async () => {
    const timetable = await withStopTimes('t1,08:10,08:10,B,4294967295', 't1,08:00,08:00,A,0');
    expect(timetable.trip('t1')?.pattern.sequences).toEqual([0, 4_294_967_295]);
  });

  it('interpolates from the departure before to the arrival after, to the nearest second', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A 00:00:00 00:01:00, B, C, D 00:02:40 00:05:00' } });
    expect(timetable.trip('t1')).toMatchObject({ arrivals: [0, 93, 127, 160], departures: [60, 93, 127, 300] });
  });

  it('takes the one time that a row gives for both', async () => {
    const timetable = await withStopTimes('t1,,08:00,A,1', 't1,08:10,,B,2');
    expect(timetable.trip('t1')).toMatchObject({ arrivals: [28_800, 29_400], departures: [28_800, 29_400] });
  });

  it('makes up no time for a blank at the end of a trip', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A, B 08:00, C 08:10, D' } });
    expect(stopsOf(timetable)).toEqual(['B', 'C']);
    expect(timetable.findings).toMatchObject([{ code: 'untimed-ends', example: 't1' }]);
  });

  it('reads times that a spreadsheet wrapped at midnight as 24:00 and later', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A 23:50, B 23:59 00:01, C, D 00:11' } });
    expect(timetable.trip('t1')?.departures).toEqual([85_800, 86_460, 86_760, 87_060]);
    expect(timetable.findings).toMatchObject([{ code: 'wrapped-times', count: 1 }]);
  });

  it('keeps a time that runs a little backward, and says so', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A 08:05, B 08:04' } });
    expect(timetable.trip('t1')?.departures).toEqual([29_100, 29_040]);
    expect(timetable.findings).toMatchObject([{ code: 'backward-times' }]);
  });

  it('takes one unreadable time as blank', async () => {
    const timetable = await withStopTimes('t1,08:00,08:00,A,1', 't1,,n/a,B,2', 't1,08:10,08:10,C,3');
    expect(timetable.trip('t1')?.departures).toEqual([28_800, 29_100, 29_400]);
    expect(timetable.findings).toMatchObject([{ code: 'unreadable-values', example: 'n/a' }]);
  });

  it.each([
    { marks: ['1', '0'], expected: ['exact', 'approximate'] },
    { marks: ['1', ''], expected: ['exact', 'approximate'] },
    { marks: ['', '0'], expected: ['exact', 'approximate'] },
    { marks: ['', ''], expected: ['exact', 'exact'] },
    { marks: ['0', '0'], expected: ['exact', 'exact'] },
  ])('reads the timepoints $marks as $expected', async ({ marks, expected }) => {
    const timetable = await withStopTimes(`t1,08:00,08:00,A,1,${marks[0]}`, `t1,08:10,08:10,B,2,${marks[1]}`);
    expect(timetable.trip('t1')?.pattern.timings).toEqual(expected);
  });

  it('gives names only without stop times, and says so', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A 08:00' }, stop_times: null });
    expect(timetable.stops.get('A')?.name).toBe('Stop A');
    expect(timetable.trip('t1')).toMatchObject({ line: 'r1', pattern: { stops: [] }, departures: [] });
    expect(timetable.findings).toMatchObject([{ code: 'no-stop-times' }]);
  });
});

describe('trips', () => {
  const tables: Tables = {
    trips: [{ trip_id: '007', route_id: '__proto__', direction_id: 0, trip_headsign: 'Quay', block_id: 'b' }],
    calls: { '007': 'A 07:58 08:00, B 08:10', '7': 'A 08:00, B 08:12', late: 'A 09:00, B 09:12' },
  };

  it('keeps ids as text, and leaves what is not given as null', async () => {
    const timetable = await timetableFrom(tables);
    expect(timetable.trip('007')).toMatchObject({ line: '__proto__', direction: 0, headsign: 'Quay', blockId: 'b' });
    expect(timetable.trip('7')).toMatchObject({ line: 'r1', direction: null, headsign: null, shapeId: null });
    expect(timetable.trip('constructor')).toBeUndefined();
  });

  it('finds trips by line and by first departure', async () => {
    const timetable = await timetableFrom(tables);
    expect(timetable.tripsOfLine('r1').map(({ id }) => id)).toEqual(['7', 'late']);
    expect(timetable.tripsStarting('__proto__', 28_800).map(({ id }) => id)).toEqual(['007']);
    expect(timetable.tripsStarting('r1', 28_801)).toEqual([]);
  });

  it('shares one pattern among trips with the same stops', async () => {
    const timetable = await timetableFrom(tables);
    expect(timetable.trip('late')?.departures).toEqual([32_400, 33_120]);
    expect(timetable.trip('late')?.pattern).toBe(timetable.trip('007')?.pattern);
  });

  it('lists frequencies in order of time', async () => {
    const timetable = await timetableFrom({
      calls: { t1: 'A 00:00, B 00:10' },
      frequencies: 'trip_id,start_time,end_time,headway_secs,exact_times\nt1,9:00,25:00,"1,200",\nt1,6:00,9:00,600,1',
    });
    expect(timetable.trip('t1')?.frequencies).toEqual([
      { startSeconds: 21_600, endSeconds: 32_400, headwaySeconds: 600, exactTimes: true },
      { startSeconds: 32_400, endSeconds: 90_000, headwaySeconds: 1200, exactTimes: false },
    ]);
  });

  it('sorts the points of a shape', async () => {
    const timetable = await timetableFrom({
      trips: [{ trip_id: 't1', shape_id: 's' }],
      shapes: 'shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence\ns,-36.85,179.9999999,10\ns,-36.8,-174.76,9',
    });
    expect(timetable.shape('s')).toEqual(Float64Array.of(-174.76, -36.8, 179.9999999, -36.85));
    expect(timetable.shape('other')).toBeUndefined();
  });
});

describe('calendars', () => {
  const daysRunning = (timetable: Timetable) =>
    ['20270306', '20270308', '20270309', '20270310', '20270313', '20270314', '20270315'].filter((date) =>
      timetable.tripsOfLine('r1').some((trip) => timetable.runsOn(trip, date)),
    );

  it('follows weekdays, the period and its exceptions', async () => {
    const timetable = await timetableFrom({
      trips: [{ trip_id: 't1', service_id: 'w' }],
      calendar:
        'service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n' +
        'w,1,1,1,1,1,0,0,20270306,20270314\nunused,1,1,1,1,1,1,1,20200101,20301231',
      calendar_dates: 'service_id,date,exception_type\nw,20270308,2\nw,20270313,1',
    });
    expect(daysRunning(timetable)).toEqual(['20270309', '20270310', '20270313']);
    expect(timetable.dates).toEqual({ first: '20270309', last: '20270313' });
  });

  it('runs on the listed dates without calendar.txt', async () => {
    const timetable = await timetableFrom({
      trips: [{ trip_id: 't1', service_id: 'w' }],
      calendar: null,
      calendar_dates: 'service_id,date,exception_type\nw,20270314,1\nw,20270308,1',
    });
    expect(daysRunning(timetable)).toEqual(['20270308', '20270314']);
  });

  it('keeps a trip that no calendar knows, on no day', async () => {
    const timetable = await timetableFrom({ calls: { t1: 'A 08:00' }, calendar: null });
    expect(daysRunning(timetable)).toEqual([]);
    expect(timetable).toMatchObject({ tripCount: 1, dates: null, findings: [{ code: 'unknown-service' }] });
  });

  it('points out a day off that is given to a mistyped service', async () => {
    const { findings } = await timetableFrom({
      calls: { t1: 'A 08:00' },
      calendar_dates: 'service_id,date,exception_type\ndaily,20270309,1\ndialy,20270308,2\nunused,20270308,1',
    });
    expect(findings).toMatchObject([{ code: 'unknown-service', count: 1, example: 'dialy' }]);
  });
});

describe('lines', () => {
  it.each([
    ['the only agency', 'hsl,HSL,Europe/Helsinki', 'hsl'],
    ['it as typed among several', 'hsl,HSL,Europe/Helsinki\nvr,VR,Europe/Helsinki', 'hls'],
  ])('points out a mistyped agency, and gives the line %s', async (_, agencies, agency) => {
    const { lines, findings } = await timetableFrom({
      calls: { t1: 'A 08:00' },
      agency: `agency_id,agency_name,agency_timezone\n${agencies}`,
      routes: [{ route_id: 'r1', route_short_name: '1', agency_id: 'hls' }],
    });
    expect(lines.get('r1')?.agency).toBe(agency);
    expect(findings).toMatchObject([{ code: 'unknown-agency', example: 'hls' }]);
  });

  const line = async (route: Record<string, string | number>) =>
    (await timetableFrom({ routes: [{ route_id: 'r1', ...route }] })).lines.get('r1');

  it.each([
    [0, 'tram'],
    [704, 'bus'],
    [109, 'rail'],
    [401, 'metro'],
    [1700, 'other'],
  ])('reads route type %i as %s', async (routeType, mode) => {
    expect(await line({ route_type: routeType })).toMatchObject({ routeType, mode });
  });

  it('names a line by its long name, else its id', async () => {
    expect((await line({ route_long_name: 'Harbour' }))?.name).toBe('Harbour');
    expect((await line({}))?.name).toBe('r1');
  });

  it('points out a row with no name, such as a total under the table', async () => {
    const routes = 'route_id,route_short_name,route_type\nr1,7,3\nTotal,,3\n';
    const { findings } = await timetableFrom({ routes, calls: { t1: 'A 08:00, B 08:10' } });
    expect(findings).toMatchObject([{ code: 'unnamed-lines', count: 1, example: 'Total' }]);
  });

  it.each([
    { route_color: '#0a5', route_text_color: '', color: '#00aa55', textColor: '#000000' },
    { route_color: '003DA5', route_text_color: '000000', color: '#003da5', textColor: '#ffffff' },
    { route_color: 'FFFF00', route_text_color: 'FFFFFF', color: '#ffff00', textColor: '#000000' },
    { route_color: '7229', route_text_color: 'FFEE00', color: '#007229', textColor: '#ffee00' },
  ])('shows $route_color as $color with a readable label', async ({ color, textColor, ...route }) => {
    expect(await line(route)).toMatchObject({ color, textColor });
  });

  it.each(['', 'FFFFFF', 'fefefe', 'red;"><b>'])('picks a dark colour in place of "%s"', async (route_color) => {
    expect(await line({ route_color, route_text_color: '000000' })).toMatchObject({
      color: expect.stringMatching(/^#[0-9a-c][0-9a-f]{5}$/),
      textColor: '#ffffff',
    });
  });
});

describe('bad rows', () => {
  it('skips and counts them by file, and keeps the first of a repeated key', async () => {
    const timetable = await timetableFrom({
      routes: 'route_id,route_short_name\nr1,1',
      trips: 'route_id,service_id,trip_id\nr1,daily,t1\nr1,daily,t1\nr9,daily,t2',
      calendar_dates: 'service_id,date,exception_type\ndaily,20270310,1\ndaily,20270310,2\ndaily,20270230,1',
      stops: 'stop_id,stop_name,stop_lat,stop_lon\nA,First,60,25\nA,Second,61,25\n,Nameless,60,25',
      stop_times: `${STOP_TIMES}\nt1,8:00,8:00,A,1\nt1,9:00,9:00,A,1\nt1,8:10,8:10,X,2\nt1,8:20,8:20,Y,3`,
    });
    expect(timetable.stops.get('A')?.name).toBe('First');
    expect(timetable.trip('t1')?.departures).toEqual([28_800]);
    expect(counts(timetable)).toEqual([
      ['stops.txt: rows were skipped because their stop_id is repeated.', 1],
      ['stops.txt: rows were skipped because their stop_id is missing.', 1],
      ['calendar_dates.txt: rows were skipped because their date is repeated.', 1],
      ['calendar_dates.txt: rows were skipped because their date is unreadable.', 1],
      ['trips.txt: rows were skipped because their trip_id is repeated.', 1],
      ['trips.txt: rows were skipped because their route_id is unknown.', 1],
      ['stop_times.txt: rows were skipped because their stop_id is unknown.', 2],
      ['stop_times.txt: rows were skipped because their stop_sequence is repeated.', 1],
    ]);
  });

  it.each([',', '0,0', '151.2,-33.8', 'n/a,25', '60,17,24,94,1'])('keeps a stop at "%s" off the map', async (place) => {
    const timetable = await timetableFrom({ stops: `parent_station,stop_id,stop_lat,stop_lon\nS,A,${place}` });
    expect(timetable.stops.get('A')).toMatchObject({ station: 'S', lat: null, lon: null });
    expect(timetable.findings).toContainEqual(expect.objectContaining({ code: 'stops-without-position' }));
  });
});

describe('on-demand service', () => {
  const WINDOW = 'start_pickup_drop_off_window,end_pickup_drop_off_window';

  it('is no fault beside planned calls', async () => {
    const timetable = await timetableFrom({
      trips: [{ trip_id: 't1' }, { trip_id: 't2' }],
      stops: 'stop_id,stop_lat,stop_lon\nA,60,25\nB,60,25',
      stop_times: [
        `trip_id,stop_sequence,stop_id,location_id,departure_time,${WINDOW}`,
        ...['t1,1,A,,08:00,,', 't1,2,,zone,,08:00,08:10', 't1,3,B,,08:10,,', 't2,1,A,,,09:00,17:00'],
      ].join('\n'),
    });
    expect([stopsOf(timetable), timetable.findings]).toEqual([['A', 'B'], []]);
  });

  it('alone needs no stops, and is called what it is', async () => {
    const stop_times = `trip_id,stop_sequence,location_group_id,${WINDOW}\nt1,1,town,09:00,17:00`;
    const { findings } = await timetableFrom({ trips: [{ trip_id: 't1' }], stops: null, stop_times });
    expect(findings).toMatchObject([{ code: 'on-demand-only' }]);
  });
});

describe('files', () => {
  it.each([200, 300_000])('opens a zip with %i bytes of a web page after it', async (bytes) => {
    const zip = timetableZip({ calls: { t1: 'A 08:00, B 08:10' } });
    const served = Buffer.concat([zip, Buffer.alloc(bytes, '<html>')]);
    expect((await timetableOfZip(served)).id).toBe((await timetableOfZip(zip)).id);
  });

  it('refuses an id that is not UTF-8, by file and line', async () => {
    const stops = Buffer.from('Stops\r\nstop_id,stop_name\r\nA,"Mühle\r\nOst"\r\n\r\nÄ1,x\r\nÖ1,y', 'latin1');
    await expect(timetableFrom({ stops })).rejects.toThrow(/^stops.txt, line 6: the stop_id .* not UTF-8/);
  });

  it.each(['', 'stop_id\nA\n'])('refuses blank lines past their limit, after %j', async (start) => {
    await expect(timetableFrom({ stops: start + '\n'.repeat(1_200_000) })).rejects.toThrow(/stops.txt.*blank lines/);
  });
});

describe('time zones', () => {
  it.each([
    ['europe/helsinki', 'Europe/Helsinki'],
    ['America/New York', 'America/New_York'],
    ['Asia/Kolkata', 'Asia/Kolkata'],
  ])('reads %s as %s', async (timeZone, expected) => {
    expect((await timetableFrom({ timeZone })).timeZone).toBe(expected);
  });

  it('refuses one that is unknown', async () => {
    await expect(timetableFrom({ timeZone: 'Mars/Olympus' })).rejects.toThrow(/agency.txt.*"Mars\/Olympus"/);
  });

  const inZones = (other: string) =>
    timetableFrom({
      agency: `agency_id,agency_name,agency_timezone\nb,B,${other}\na,A,Europe/Oslo`,
      routes: 'route_id,agency_id,route_short_name\nr1,a,1\nr2,b,2',
      trips: [{ trip_id: 'abroad', route_id: 'r2' }],
      calls: { t1: 'A 08:00, B 08:10', t2: 'A 09:00, B 09:10', abroad: 'A 08:00, B 08:10' },
    });

  it('takes that of most trips, and plans no times for an agency whose clocks differ', async () => {
    const timetable = await inZones('Europe/Riga');
    expect(timetable.timeZone).toBe('Europe/Oslo');
    expect(['t1', 'abroad'].map((id) => timetable.trip(id)?.departures)).toEqual([[28_800, 29_400], []]);
  });

  it('treats zones that keep the same time as one', async () => {
    expect(await inZones('Europe/Paris')).toMatchObject({ stopTimeCount: 6, findings: [] });
  });

  it('uses the first of several, and says so', async () => {
    const timetable = await timetableFrom({ agency: 'agency_name,agency_timezone\nA,Europe/Oslo\nB,Europe/Riga' });
    expect(timetable.timeZone).toBe('Europe/Oslo');
    expect(timetable.findings[0]).toMatchObject({ code: 'several-time-zones', example: 'Europe/Riga' });
  });
});
