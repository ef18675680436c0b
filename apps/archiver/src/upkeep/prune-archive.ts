import { rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { DAY } from '@linepulse/model';
import { Archive, namesIn, type SegmentFile } from '../files/archive.ts';

const archivesIn = async (dataDir: string) => (await Archive.networksIn(dataDir)).map((id) => Archive.of(dataDir, id));
const startOfDayMs = (folder: string) => Date.parse(basename(folder));

/** Deletes what was written before a time, in every network's archive: also in those no longer configured. */
export async function expireArchive(dataDir: string, beforeMs: number): Promise<void> {
  for (const archive of await archivesIn(dataDir)) {
    for (const day of (await archive.dayFolders()).filter((folder) => startOfDayMs(folder) < beforeMs)) {
      const isWhollyExpired = startOfDayMs(day) + DAY * 1000 <= beforeMs;
      const expired = isWhollyExpired
        ? [{ path: day }]
        : (await archive.segmentFiles([day])).filter((file) => file.writtenAtMs < beforeMs);
      for (const { path } of expired) await rm(path, { recursive: true, force: true });
    }
    for (const name of await namesIn(archive.timetablesFolder)) {
      const path = join(archive.timetablesFolder, name);
      // A timetable is touched just before the segment that names it is written, so it gets a day's grace.
      if ((await stat(path)).mtimeMs < beforeMs - DAY * 1000) await rm(path, { force: true });
    }
  }
}

/** Deletes the oldest segments until about `bytes` are gone, and gives the bytes freed. */
export async function shrinkArchive(dataDir: string, bytes: number): Promise<number> {
  const files: SegmentFile[][] = await Promise.all(
    (await archivesIn(dataDir)).map((archive) => archive.segmentFiles()),
  );
  let freed = 0;
  for (const { path } of files.flat().sort((a, b) => a.writtenAtMs - b.writtenAtMs)) {
    if (freed >= bytes) break;
    freed += (await stat(path)).size;
    await rm(path, { force: true });
  }
  return freed;
}
