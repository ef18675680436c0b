import { mkdirSync, mkdtempSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError } from '@linepulse/base';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { timetableFiles, timetableFrom } from '@linepulse/tools/testing/timetables';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { afterAll, describe, expect, it } from 'vitest';
import { importTimetable } from '../import.ts';
import { TIMETABLE_LIMITS } from '../limits.ts';
import { deserializeTimetable, serializeTimetable } from '../serialize.ts';

type Files = Record<string, Uint8Array>;

const FILES = timetableFiles({
  calls: { t1: 'A 08:00, B, C 08:20', t2: 'C 23:50, A 24:10' },
  trips: [{ trip_id: 't1', shape_id: 's', direction_id: 1 }],
  frequencies: 'trip_id,start_time,end_time,headway_secs\nt2,06:00:00,09:00:00,600',
  shapes: 'shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence\ns,60,25,1\ns,60.1,25,2',
});

const scratch = mkdtempSync(join(tmpdir(), 'linepulse-sources-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const renamed = (rename: (name: string) => string): Files =>
  Object.fromEntries(Object.entries(FILES).map(([name, bytes]) => [rename(name), bytes]));

function folderOf(files: Files): string {
  const folder = mkdtempSync(join(scratch, 'gtfs-'));
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return folder;
}

const fileOf = (bytes: Uint8Array) => join(folderOf({ 'gtfs.zip': bytes }), 'gtfs.zip');
const importZip = (files: Files) => importTimetable(fileOf(zipSync(files)));

describe('zips and folders', () => {
  it.each(
    Object.entries({
      flat: FILES,
      'in a folder among other things': {
        ...renamed((name) => `export/${name}`),
        ...renamed((name) => `__MACOSX/export/._${name}`),
        ...renamed((name) => `export/old/${name}`),
        'notes.txt': Buffer.from('"'),
      },
      'in capitals': renamed((name) => name.toUpperCase()),
      'saved as .csv': renamed((name) => name.replace('.txt', '.csv')),
    }),
  )('gives the same timetable for tables that are %s', async (_, files) => {
    const { id } = await importTimetable(fileOf(zipSync(FILES, { level: 0, mtime: '2001-01-01' })));
    expect(await importZip(files)).toMatchObject({ id, stopTimeCount: 5 });
    expect(await importTimetable(folderOf(files))).toMatchObject({ id, stopTimeCount: 5 });
  });

  it('gives another id when one time changes, whatever feed_version says', async () => {
    async function idOf(time: string, version: number) {
      const tables = timetableFiles({ calls: { t1: `A 08:00, B ${time}` } });
      return (await importTimetable(folderOf({ ...tables, 'feed_info.txt': Buffer.from(`feed_version\n${version}`) })))
        .id;
    }
    const id = await idOf('08:10:00', 1);
    expect(await idOf('08:10:01', 1)).not.toBe(id);
    expect(await idOf('08:10:00', 2)).toBe(id);
  });

  it('reports progress that rises to 1', async () => {
    const fractions: number[] = [];
    await importTimetable(folderOf(FILES), { onProgress: (fraction) => fractions.push(fraction) });
    expect(fractions[0]).toBeLessThan(0.5);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.at(-1)).toBe(1);
  });

  const stored = Buffer.from(zipSync(FILES, { level: 0 }));
  it.each([
    ['a web page', Buffer.from('<html>Down for repairs</html>'), /is a web page, not a zip/],
    ['an empty file', Buffer.alloc(0), /is empty/],
    ['half a zip', stored.subarray(0, stored.length / 2), /cut short/],
    [
      'a changed byte',
      Buffer.from(stored.toString('latin1').replace('08:20', '08:21'), 'latin1'),
      /stop_times.*checksum/,
    ],
    ['a zip of zips', zipSync({ 'bus.zip': stored }), /none of the GTFS tables/],
    ['a missing table', zipSync(timetableFiles({ stops: null })), /no stops.txt/],
    ['two timetables', zipSync({ bus: FILES, rail: FILES }), /both bus\/ and rail\//],
    ['a table twice', zipSync({ ...FILES, 'stops.csv': Buffer.alloc(0) }), /both stops.txt and stops.csv/],
  ])('refuses %s', async (_, bytes, message) => {
    await expect(importTimetable(fileOf(bytes))).rejects.toThrow(message);
  });

  it('refuses a path that does not exist', async () => {
    await expect(importTimetable(join(scratch, 'absent.zip'))).rejects.toThrow(/cannot be opened.*absent.zip/);
  });
});

describe('limits', () => {
  it('refuses a zip that is too large, unread', async () => {
    const path = fileOf(Buffer.alloc(0));
    truncateSync(path, TIMETABLE_LIMITS.zipBytes + 1);
    await expect(importTimetable(path)).rejects.toThrow('The zip is past the limit of 2,000,000,000 bytes.');
  });

  it('refuses tables that are too large, unread', async () => {
    const folder = folderOf(FILES);
    truncateSync(join(folder, 'stop_times.txt'), TIMETABLE_LIMITS.unpackedBytes);
    await expect(importTimetable(folder)).rejects.toThrow(/unpacked timetable is past the limit/);
  });

  it('refuses a table that unpacks to more than its zip declares', async () => {
    const zip = Buffer.from(zipSync({ ...FILES, 'stops.txt': Buffer.alloc(100_000, '\n') }));
    const sizeBeforeName = 22;
    zip.writeUInt32LE(10, zip.lastIndexOf('stops.txt') - sizeBeforeName);
    await expect(importTimetable(fileOf(zip))).rejects.toThrow(/stops.txt cannot be read: too many bytes/);
  });

  it.each([
    [TIMETABLE_LIMITS.idLength, /A stop_id in stops.txt is past the limit/],
    [TIMETABLE_LIMITS.rowLength, /A row of stops.txt is past the limit/],
  ])('refuses an id of more than %i characters', async (length, message) => {
    await expect(timetableFrom({ stops: `stop_id\n${'x'.repeat(length + 1)}` })).rejects.toThrow(message);
  });
});

describe('the stored form', () => {
  it('loads as it was stored, from any offset of a buffer', async () => {
    const timetable = await importZip(FILES);
    const loaded = deserializeTimetable(Buffer.concat([Buffer.alloc(1), serializeTimetable(timetable)]).subarray(1));
    expect(loaded.id).toBe(timetable.id);
    expect(loaded.trip('t1')).toMatchObject({ direction: 1, departures: [28_800, 29_400, 30_000] });
    expect(loaded.tripsOfLine('r1')).toEqual(timetable.tripsOfLine('r1'));
    expect(loaded.shape('s')).toEqual(Float64Array.of(25, 60, 25, 60.1));
  });

  it('refuses a newer version, and damage', async () => {
    const bytes = serializeTimetable(await importZip(FILES));
    expect(() => deserializeTimetable(Buffer.from('linepulse-timetable 2 ?'))).toThrow(/has format 2/);
    expect(() => deserializeTimetable(bytes.subarray(0, -3))).toThrow(/damaged/);
  });
});

describe('fuzzing', () => {
  const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 100) };
  const fragment = fc.oneof(
    fc.constantFrom(
      '',
      '"',
      '""',
      ' "',
      ',',
      ';',
      '\n',
      '\r',
      '\0',
      '-',
      '0',
      '9999',
      ':',
      '/',
      '\xff',
      '\xef\xbb\xbf',
    ),
    fc.string({ maxLength: 4 }),
  );
  const edit = fc.record({ at: fc.nat(), cut: fc.nat(6), fragment });

  function edited(bytes: Uint8Array = Buffer.alloc(0), change: { at: number; cut: number; fragment: string }) {
    const at = change.at % (bytes.length + 1);
    return Buffer.concat([
      bytes.subarray(0, at),
      Buffer.from(change.fragment, 'latin1'),
      bytes.subarray(at + change.cut),
    ]);
  }

  async function expectSoundOrRefused(path: string): Promise<void> {
    const result = await importTimetable(path).catch((error: unknown) => {
      expect(error).toBeInstanceOf(InputError);
    });
    if (!result) return;
    const timetable = deserializeTimetable(serializeTimetable(result));
    const trips = [...timetable.lines.keys()].flatMap((line) => timetable.tripsOfLine(line));
    expect(trips).toHaveLength(timetable.tripCount);
    expect(trips.flatMap((trip) => Array.from(trip.departures)).filter((time) => time < 0)).toEqual([]);
  }

  it('imports or refuses damaged tables', async () => {
    const edits = fc.array(fc.tuple(fc.constantFrom(...Object.keys(FILES)), edit), { minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(edits, (changes) => {
      const files = { ...FILES };
      for (const [name, change] of changes) files[name] = edited(files[name], change);
      return expectSoundOrRefused(folderOf(files));
    });
    await fc.assert(property, settings);
  });

  it('imports or refuses a damaged zip', async () => {
    const zip = zipSync(FILES, { mtime: '2001-01-01' });
    const property = fc.asyncProperty(edit, (change) =>
      expectSoundOrRefused(fileOf(edited(zip, { ...change, cut: change.fragment.length }))),
    );
    await fc.assert(property, settings);
  });
});

describe.skipIf(corpusIsAbsent)('real timetables', () => {
  it('loads every zip, and finds fault only with the incomplete ones', async () => {
    const zips = readdirSync(corpusPath(), { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.zip'),
    );
    const withoutStopTimes: string[] = [];
    for (const zip of zips.sort()) {
      const { lines, stops, findings } = await importTimetable(corpusPath(zip));
      expect(Math.min(lines.size, stops.size), zip).toBeGreaterThan(0);
      if (findings.some(({ code }) => code === 'no-stop-times')) withoutStopTimes.push(zip);
      else expect(findings, zip).toEqual([]);
    }
    expect(withoutStopTimes).toEqual([
      'recordings/boston/gtfs-partial.zip',
      'timetables/gtfs_with_bom.zip',
      'timetables/macosx.zip',
    ]);
  }, 300_000);
});
