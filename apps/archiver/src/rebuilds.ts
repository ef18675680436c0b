import { getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { type Runtime, readArchiveStatus } from '@linepulse/pipeline';
import { Archive, type Rebuild } from './files/archive.ts';

/** Longer than a window stays open, and than its rows then gather in the outbox. */
const unstoredMs = ({ config }: Runtime) => (2 * config.pipeline.windowSeconds + 5 * MINUTE) * 1000;

/** The note lies in the archive's folder, which outlasts both Redis and the database. */
export async function askForRebuild(archive: Archive, rebuild: Rebuild): Promise<void> {
  const earlier = await archive.readNote('rebuild');
  await archive.writeNote('rebuild', {
    cause: earlier?.cause === 'redis' ? 'redis' : rebuild.cause,
    fromMs: Math.min(rebuild.fromMs, earlier?.fromMs ?? rebuild.fromMs),
    notBeforeMs: rebuild.notBeforeMs,
  });
}

/** By archive folder, when the newest segment that this process knows of was written. */
const newestSegmentMs = new WeakMap<Runtime['broker'], Map<string, number>>();

/**
 * Runs the writing of a segment. Redis hears of each before the disk does, so one on disk that it has not heard of
 * shows that it was emptied or set back, and that rows were lost with it.
 */
export async function noticingLoss(runtime: Runtime, network: string, write: (nowMs: number) => Promise<void>) {
  const { broker, clock, config, log } = runtime;
  const archive = Archive.in(runtime, network);
  const known = getOrCreate(newestSegmentMs, broker, () => new Map<string, number>());
  const key = broker.keys(network).named('archive:newest');
  const onDiskMs = known.get(archive.folder) ?? (await archive.newestWrittenAtMs());
  const heard = await broker.redis.zscore(key, 'segment');
  // The release before this one counted its segments, and noted no time.
  const isUpgraded = heard === null && (await readArchiveStatus(broker, network)).segments > 0;
  const nowMs = clock();
  if (Number(heard) < onDiskMs && !isUpgraded) {
    log.warn({ network }, 'Redis was emptied or set back. What it lost will be rebuilt from the archive');
    // By then the window that the loss cut in two has closed, and the archive has both parts.
    const notBeforeMs = nowMs + (config.pipeline.windowSeconds + MINUTE) * 1000;
    await askForRebuild(archive, {
      cause: 'redis',
      fromMs: Number(heard ?? onDiskMs) - unstoredMs(runtime),
      notBeforeMs,
    });
  }
  await broker.redis.zadd(key, 'GT', Math.max(nowMs, onDiskMs), 'segment');
  await write(nowMs);
  known.set(archive.folder, nowMs);
}
