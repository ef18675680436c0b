import { rm, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { DAY } from '@linepulse/model';
import { networkOf, type Runtime } from '@linepulse/pipeline';
import { Archive, type ArchivePlace } from '../files/archive.ts';

const startOfDayMs = (folder: string) => Date.parse(basename(folder));

/** Workers of several installations may share the folder, but `up` has its data directory to itself. */
const isOurs = (runtime: Runtime, network: string) => !!(runtime.embedded || networkOf(runtime, network));

/** Deletes what has expired in every archive, each by the setting of the installation that last listed its network. */
export async function expireArchives(runtime: Runtime): Promise<void> {
  // What was archived before there was a bucket still expires.
  await expireIn(runtime, { dataDir: runtime.dataDir });
  if (runtime.fileStore) await expireIn(runtime, runtime);
}

async function expireIn(runtime: Runtime, place: ArchivePlace): Promise<void> {
  const { config, clock } = runtime;
  for (const network of await Archive.networksIn(place)) {
    const archive = Archive.in(place, network);
    const noted = await archive.readNote('kept-seconds');
    const isOursToSet =
      noted === null && !place.fileStore ? isOurs(runtime, network) : networkOf(runtime, network) !== undefined;
    const seconds = isOursToSet ? config.retention.archiveSeconds : noted;
    if (seconds === null) continue;
    if (seconds !== noted) await archive.writeNote('kept-seconds', seconds);
    await expire(archive, clock() - seconds * 1000);
  }
}

async function expire(archive: Archive, beforeMs: number): Promise<void> {
  for (const day of (await archive.dayFolders()).filter((folder) => startOfDayMs(folder) < beforeMs)) {
    const isWhollyExpired = startOfDayMs(day) + DAY * 1000 <= beforeMs;
    const expired = isWhollyExpired
      ? [{ path: day }]
      : (await archive.segmentFiles([day])).filter((file) => file.writtenAtMs < beforeMs);
    for (const { path } of expired) await archive.files.delete(path);
    if (expired.length > 0) await archive.noteLoss(beforeMs);
  }
  for (const path of await archive.files.list(archive.timetablesFolder)) {
    // A timetable is touched just before the segment that names it is written, so it gets a day's grace.
    if (((await archive.files.touchedAtMs(path)) ?? beforeMs) < beforeMs - DAY * 1000) await archive.files.delete(path);
  }
}

/** Deletes this installation's oldest segments until about `bytes` are gone, and gives the bytes freed. */
export async function shrinkArchives(runtime: Runtime, bytes: number): Promise<number> {
  const networks = (await Archive.networksIn({ dataDir: runtime.dataDir })).filter((network) =>
    isOurs(runtime, network),
  );
  const files = await Promise.all(
    networks.map(async (network) => {
      const archive = Archive.of(runtime.dataDir, network);
      return (await archive.segmentFiles()).map((file) => ({ ...file, archive }));
    }),
  );
  const lostUntilMs = new Map<Archive, number>();
  let freed = 0;
  for (const { path, archive, writtenAtMs } of files.flat().sort((a, b) => a.writtenAtMs - b.writtenAtMs)) {
    if (freed >= bytes) break;
    freed += (await stat(path)).size;
    await rm(path, { force: true });
    lostUntilMs.set(archive, writtenAtMs);
  }
  for (const [archive, untilMs] of lostUntilMs) await archive.noteLoss(untilMs);
  return freed;
}
