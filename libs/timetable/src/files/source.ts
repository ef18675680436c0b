import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import { TIMETABLE_LIMITS, tooLarge } from '../limits.ts';
import { type Source, type SourceFile, tableOf } from './table-files.ts';
import { openZip } from './zip.ts';

const MAX_FOLDER_DEPTH = 3;

export async function openSource(path: string): Promise<Source> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) return { files: await listFolder(path, []), close: () => {} };
    if (stats.size > TIMETABLE_LIMITS.zipBytes) throw tooLarge('The zip', TIMETABLE_LIMITS.zipBytes, 'bytes');
    return await openZip(path);
  } catch (error) {
    throw explained(error);
  }
}

/** Changes when a zip, or a table in a folder, is written or replaced. It reads none of them. */
export async function fingerprintOfPath(path: string): Promise<string> {
  try {
    const isFolder = (await stat(path)).isDirectory();
    const paths = isFolder ? (await listFolder(path, [])).map((file) => join(path, file.path)) : [path];
    const stats = await Promise.all(paths.map((file) => stat(file)));
    return stats.map(({ size, mtimeMs, ctimeMs }) => `${size}/${mtimeMs}/${ctimeMs}`).join();
  } catch (error) {
    throw explained(error);
  }
}

function explained(error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError(
    'timetable-unreadable',
    `The timetable cannot be opened (${messageOf(error)}).`,
    'Give the path of a GTFS zip, or of the folder that holds its .txt files.',
  );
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
