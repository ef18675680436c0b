import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { parseDates } from './dates.ts';
import { parseInteger } from './numbers.ts';
import { parseTime } from './times.ts';

const CLEAN = 'stop_id,stop_name,stop_lat,stop_lon\n007,"Mill, East",60.17,-24.94\nB,Töölö; 2,60.2,25\n';
const HEADER = 'stop_id,stop_name,stop_lat,stop_lon';

const stopsIn = async (stops: string | Uint8Array) => [...(await timetableFrom({ stops })).stops.values()];

describe('a table as people save it', () => {
  it.each(
    Object.entries({
      clean: CLEAN,
      'with a byte order mark': `\ufeff${CLEAN}`,
      'with Windows line endings': CLEAN.replaceAll('\n', '\r\n'),
      'with old Mac line endings': CLEAN.replaceAll('\n', '\r'),
      'with mixed line endings and none at the end': CLEAN.replace('\n', '\r\n').trimEnd(),
      'with blank lines and empty rows': `\n,,,\n${CLEAN.replaceAll('\n', '\n \n,,,\n')}`,
      padded: 'stop_id, stop_name ,stop_lat, "stop_lon"\n 007 , "Mill, East" , 60.17,-24.94 \nB,Töölö; 2\t,60.2,25',
      'with extra and reordered columns':
        'stop_lon,x,stop_id,stop_lat,stop_name,,\n-24.94,1,007,60.17,"Mill, East",,\n25,,B,60.2,Töölö; 2',
      'with other spellings of the header': CLEAN.replace(HEADER, 'Stop_ID,STOP_NAME,Stop Lat,stop-lon'),
      'with a title above the header': `Stops, spring 2027\n"Exported by planning\n\n${CLEAN}`,
      'with the header again': CLEAN.replace('\nB', `\n${HEADER}\nB`),
      'with semicolons, a sep line and decimal commas':
        'sep=;\nstop_id;stop_name;stop_lat;stop_lon\n007;Mill, East;60,17;−24,94\nB;"Töölö; 2";60,2;25',
      'with tabs': 'stop_id\tstop_name\tstop_lat\tstop_lon\n007\tMill, East\t60.17\t-24.94\nB\tTöölö; 2\t60.2\t25',
      'with an id guarded from a spreadsheet': CLEAN.replace('007', '="007"'),
    }),
  )('gives the same stops when it is %s', async (_, stops) => {
    expect(await stopsIn(stops)).toMatchObject([
      { id: '007', name: 'Mill, East', lat: 60.17, lon: -24.94 },
      { id: 'B', name: 'Töölö; 2', lat: 60.2, lon: 25 },
    ]);
  });

  it.each([
    ['"Mill "Old" Road"', 'Mill "Old" Road'],
    ['"Mill, ""Old"" Road"', 'Mill, "Old" Road'],
    ['"Mill "Old""', '"Mill "Old""'],
    ['"Old" Mill', '"Old" Mill'],
    ['"Old Mill', '"Old Mill'],
    ['Old 12" Mill', 'Old 12" Mill'],
    ['"Old\nMill"', 'Old Mill'],
    ['Old\u00a0Mill\0', 'Old Mill'],
    ['Mu\u0308hle', 'Mühle'],
  ])('keeps every stop and position around the name %j', async (written, name) => {
    expect(await stopsIn(`${HEADER}\nA,${written},60,25\nB,Plain,61,26\nC,"Quoted",62,27`)).toMatchObject([
      { id: 'A', name, lat: 60, lon: 25 },
      { id: 'B', name: 'Plain', lat: 61, lon: 26 },
      { id: 'C', name: 'Quoted', lat: 62, lon: 27 },
    ]);
  });

  it('reads letters and quoted line breaks that straddle the chunks of a long file', async () => {
    const name = `${'ä'.repeat(50)}\n${'駅'.repeat(50)}`;
    const rows = Array.from({ length: 2000 }, (_, id) => `${id},"${name}",60,25`);
    const stops = await stopsIn([HEADER, ...rows].join('\n'));
    expect(stops.filter((stop) => stop.name === name.replace('\n', ' ') && stop.lat === 60)).toHaveLength(2000);
  });

  it('reads a long file in which stray quotes and quoted line breaks take turns', async () => {
    const names = ['"Old" Mill', '"Old Mill', '"Old" Mill', '"Old\n\n\nMill"'];
    const rows = Array.from({ length: 8000 }, (_, id) => `${id},${names[id % names.length]},60,25`);
    const stops = await stopsIn([HEADER, ...rows].join('\n'));
    expect(stops.filter(({ lat }) => lat === 60)).toHaveLength(8000);
  });

  it('imports Latin-1 with a finding that names the file', async () => {
    const timetable = await timetableFrom({ stops: Buffer.from(CLEAN, 'latin1') });
    expect(timetable.stops.get('B')?.lat).toBe(60.2);
    expect(timetable.findings[0]?.message).toMatch(/^stops.txt is not UTF-8/);
  });

  it.each([
    [{ stops: Buffer.from(`\ufeff${CLEAN}`, 'utf16le') }, /stops.txt is not UTF-8.*UTF-16/],
    [{ stops: 'id,name\nA,Mill' }, /stops.txt has no stop_id column.*id,name/],
    [{ stops: 'stop_id,stop_name,stop_name\nA,Mill,Quay' }, /stops.txt has two stop_name columns/],
    [{ calls: { t1: 'A 0.3368, B 0.35' } }, /stop_times.txt: most rows.*arrival_time is "0.3368"/],
    [{ calendar_dates: 'service_id,date,exception_type\nw,10/03/2027,1' }, /calendar_dates.txt.*10\/03\/2027.*ambig/],
    [{ calendar_dates: 'service_id,date,exception_type\nw,10/03/27,1' }, /calendar_dates.txt.*date is "10\/03\/27"/],
  ])('refuses with the file and the cause: %#', async (tables, message) => {
    await expect(timetableFrom(tables)).rejects.toThrow(message);
  });
});

describe('times', () => {
  it.each(['08:05:00', '8:05', '8:5:0', '8:05:00 AM', '08.05.00', '8h05', '08:05:00.000', "'08:05"])(
    'reads %s as five past eight',
    (text) => expect(parseTime(text)).toBe(29_100),
  );

  it.each([
    ['12:05 AM', 300],
    ['12:05 p.m.', 43_500],
    ['1/1/1900 1:10:00 AM', 90_600],
    ['1900-01-01 01:10:00', 90_600],
    ['100:00:00', 360_000],
  ])('reads %s as %i', (text, seconds) => expect(parseTime(text)).toBe(seconds));

  it.each(['8.25', '805', '08:60:00', '-1:00:00', '13:00 PM'])('does not guess at %s', (text) =>
    expect(parseTime(text)).toBeNull(),
  );
});

describe('dates', () => {
  it.each(['20270310', '2027-03-10', '2027/3/10', '10.3.2027', '2027-03-10 00:00:00', '10-Mar-27', 'March 10, 2027'])(
    'reads %s as 10 March 2027',
    (text) => expect(parseDates([text], 'calendar.txt')).toEqual([20270310]),
  );

  it('lets another date of the file settle the order of day and month', () => {
    expect(parseDates(['10/03/2027', '31/12/2027'], 'calendar.txt')).toEqual([20270310, 20271231]);
    expect(parseDates(['10/03/2027', '12/31/2027'], 'calendar.txt')).toEqual([20271003, 20271231]);
    expect(() => parseDates(['10/03/2027', '12/31/2027', '31/12/2027'], 'calendar.txt')).toThrow(/ambiguous/);
  });
});

it.each([
  ['012', 12],
  ['12.0', 12],
  ['1.2E+01', 12],
  ['１２', 12],
  ['1 200', 1200],
  ['1.000', null],
  ['1.5', null],
  ['-1', null],
])('reads the whole number %s as %s', (text, value) => expect(parseInteger(text)).toBe(value));
