import { mkdir, statfs } from 'node:fs/promises';
import { ExplainedError, messageOf } from '@linepulse/base';
import { type ActorStep, release, sizeOf } from '@linepulse/engine';
import {
  type ArchiveEntry,
  feedOrderOf,
  networkOf,
  peekArchive,
  type Runtime,
  readArchiveStatus,
  SEGMENT_LIMITS,
  trimArchive,
  writeArchiveStop,
} from '@linepulse/pipeline';
import { serializeTimetable } from '@linepulse/timetable';
import { Archive } from './files/archive.ts';
import { beginSegment } from './rebuilds.ts';

// The embedded Redis and database write to the same disk, and must not be the ones to find it full.
const RESERVE_BYTES = 512 * 2 ** 20;

/** Moves the oldest waiting bodies of a network to disk. If it cannot, it says why and they go on waiting. */
export async function archiveWaiting(
  runtime: Runtime,
  network: string,
  reserveBytes = RESERVE_BYTES,
): ReturnType<ActorStep> {
  const { broker, log } = runtime;
  const bodies = await peekArchive(broker, network);
  if (bodies.length === 0) return 'idle';
  const entries = bodies.map(({ entry }) => entry);
  const isFull =
    bodies.length >= SEGMENT_LIMITS.maxEntries ||
    sizeOf(entries.map(({ gzipped }) => gzipped)) >= SEGMENT_LIMITS.maxBytes;
  const { stoppedBecause } = await readArchiveStatus(broker, network);
  try {
    if (!runtime.fileStore) await requireRoom(runtime.dataDir, reserveBytes);
    await writeSegment(runtime, network, entries);
  } catch (error) {
    if (!stoppedBecause) log.warn({ network }, `The archive has stopped, and the rest goes on: ${messageOf(error)}`);
    await writeArchiveStop(broker, network, runtime.redact(messageOf(error)));
    throw new ExplainedError('archive-stopped', `The archive has stopped: ${messageOf(error)}`);
  }
  if (stoppedBecause) {
    log.info({ network }, 'The archive is being written again');
    await writeArchiveStop(broker, network, null);
  }
  await trimArchive(broker, network, bodies);
  for (const { gzipped } of entries) release(gzipped);
  // What has come meanwhile has a job of its own, unless this segment was full.
  return isFull ? 'more' : 'done';
}

async function requireRoom(dataDir: string, reserveBytes: number): Promise<void> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const { bavail, bsize } = await statfs(dataDir);
  if (bavail * bsize < reserveBytes)
    throw new Error('the disk is nearly full. Free some space, or lower retention.disk');
}

async function writeSegment(runtime: Runtime, network: string, entries: ArchiveEntry[]): Promise<void> {
  const { config, clock, timetables } = runtime;
  const archive = Archive.in(runtime, network);
  for (const id of new Set(entries.flatMap(({ timetableIds }) => timetableIds))) {
    await archive.keepTimetable(id, clock(), async () => serializeTimetable(await timetables.get(id)));
  }
  const { timeZone = null } = networkOf(runtime, network) ?? {};
  const { windowSeconds, heartbeatSeconds, evictAfterPolls } = config.pipeline;
  const settings = { feeds: feedOrderOf(runtime, network), timeZone, windowSeconds, heartbeatSeconds, evictAfterPolls };
  await archive.addSegment({ settings, entries }, await beginSegment(runtime, network));
}
