import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { getOrCreate, InputError, messageOf } from '@linepulse/model';
import { excerpt } from '../findings.ts';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';
import { openZip } from './zip.ts';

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
const MAX_FOLDER_DEPTH = 3;

export type TableName = (typeof TABLES)[number];

export interface SourceFile {
  /** Inside the zip or folder, with `/` between its parts. */
  path: string;
  /** Unpacked. */
  bytes: number;
  read(): AsyncIterable<Uint8Array>;
}

export interface Source {
  files: SourceFile[];
  close(): void;
}

export async function openSource(path: string): Promise<Source> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) return { files: await listFolder(path, []), close: () => {} };
    if (stats.size > TIMETABLE_LIMITS.zipBytes) throw tooLarge('The zip', TIMETABLE_LIMITS.zipBytes, 'bytes');
    return await openZip(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      'timetable-unreadable',
      `The timetable cannot be opened (${messageOf(error)}).`,
      'Give the path of a GTFS zip, or of the folder that holds its .txt files.',
    );
  }
}

/** Goes into subfolders only where a folder holds no table itself. */
async function listFolder(root: string, parts: string[]): Promise<SourceFile[]> {
  const entries = await readdir(join(root, ...parts), { withFileTypes: true });
  const files: SourceFile[] = [];
  for (const { name } of entries.filter((entry) => !entry.isDirectory() && tableOf(entry.name))) {
    const path = join(root, ...parts, name);
    files.push({
      path: [...parts, name].join('/'),
      bytes: (await stat(path)).size,
      read: () => createReadStream(path),
    });
  }
  if (files.length > 0 || parts.length === MAX_FOLDER_DEPTH) return files;
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    files.push(...(await listFolder(root, [...parts, name])));
  }
  return files;
}

function tableOf(path: string): TableName | undefined {
  const name = /(?:^|\/)(\w+)(?:\.txt|\.csv){1,2}$/.exec(path.toLowerCase())?.[1];
  return TABLES.find((table) => table === name);
}

/** The tables of the one timetable among `files`, wherever it sits. */
export function findTables(files: SourceFile[]): Map<TableName, SourceFile> {
  const folders = new Map<string, SourceFile[]>();
  for (const file of files.filter(({ path }) => tableOf(path) && !path.includes('__MACOSX/'))) {
    getOrCreate(folders, file.path.slice(0, file.path.lastIndexOf('/') + 1), () => []).push(file);
  }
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
