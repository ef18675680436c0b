import { groupBy, InputError } from '@linepulse/base';
import { excerpt } from '../findings.ts';

export interface Source {
  files: SourceFile[];
  close(): void;
}

const TABLES = [
  'agency',
  'routes',
  'stops',
  'calendar',
  'calendar_dates',
  'trips',
  'frequencies',
  'stop_times',
  'shapes',
] as const;

export type TableName = (typeof TABLES)[number];

export interface SourceFile {
  /** Inside the zip or folder, with `/` between its parts. */
  path: string;
  /** Unpacked. */
  bytes: number;
  read(): AsyncIterable<Uint8Array>;
}

export function tableOf(path: string): TableName | undefined {
  const name = /(?:^|\/)(\w+)(?:\.txt|\.csv){1,2}$/.exec(path.toLowerCase())?.[1];
  return TABLES.find((table) => table === name);
}

/** The tables of the one timetable among `files`, wherever it sits. */
export function findTables(files: SourceFile[]): Map<TableName, SourceFile> {
  const tableFiles = files.filter(({ path }) => tableOf(path) && !path.includes('__MACOSX/'));
  const folders = groupBy(tableFiles, ({ path }) => path.slice(0, path.lastIndexOf('/') + 1));
  const candidates = [...folders].filter(([, held]) => held.some(({ path }) => tableOf(path) === 'routes'));
  const depth = (folder: string) => folder.split('/').length;
  const [first, second] = (candidates.length > 0 ? candidates : [...folders]).sort(([a], [b]) => depth(a) - depth(b));
  if (!first) throw noTables(files);
  if (second && depth(first[0]) === depth(second[0])) throw ambiguous(first[0], second[0]);

  const tables = new Map<TableName, SourceFile>();
  for (const table of TABLES) {
    const [file, twin] = first[1].filter(({ path }) => tableOf(path) === table);
    if (file && twin) throw ambiguous(file.path, twin.path);
    if (file) tables.set(table, file);
  }
  return tables;
}

function noTables(files: SourceFile[]): InputError {
  const innerZip = files.find(({ path }) => /\.zip$/i.test(path));
  return new InputError(
    'timetable-incomplete',
    'The timetable holds none of the GTFS tables, such as routes.txt and stops.txt.',
    innerZip
      ? `It holds other zips, such as ${excerpt(innerZip.path)}. Unpack it and give the one that you want.`
      : 'Give the GTFS Schedule zip that the agency publishes, or the folder that holds its .txt files.',
  );
}

function ambiguous(one: string, other: string): InputError {
  return new InputError(
    'timetable-ambiguous',
    `The timetable holds both ${excerpt(one)} and ${excerpt(other)}, and either could be meant.`,
    'Keep one of them.',
  );
}
