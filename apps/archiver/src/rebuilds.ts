import { script } from '@linepulse/engine';
import { MINUTE } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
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

// KEYS: the time of a network's newest segment. ARGV: the earliest time for the next.
const takeSegmentTime = script<number>(`
local time = math.max(ARGV[1], (redis.call('GET', KEYS[1]) or 0) + 1)
redis.call('SET', KEYS[1], string.format('%d', time))
return time`);

/**
 * Gives the next segment its time of writing. No two have the same, so none can take another's name and replace it.
 * Redis hears of each time before the archive does. So one in the archive that it has not heard of, whichever archiver
 * took it, shows that Redis was emptied or set back, and that rows were lost with it.
 */
export async function beginSegment(runtime: Runtime, network: string): Promise<number> {
  const { broker, clock, config, log } = runtime;
  const archive = Archive.in(runtime, network);
  const key = broker.keys(network).named('archive:segment-time');
  const notedMs = (await archive.readNote('segment-time')) ?? 0;
  const heardMs = await broker.redis.get(key);
  if (Number(heardMs) < notedMs) {
    log.warn({ network }, 'Redis was emptied or set back. What it lost will be rebuilt from the archive');
    // By then the window that the loss cut in two has closed, and the archive has both parts.
    const notBeforeMs = clock() + (config.pipeline.windowSeconds + MINUTE) * 1000;
    const fromMs = Number(heardMs ?? notedMs) - unstoredMs(runtime);
    await askForRebuild(archive, { cause: 'redis', fromMs, notBeforeMs });
  }
  const timeMs = await takeSegmentTime(broker.redis, [key], [Math.max(clock(), notedMs + 1)]);
  await archive.writeNote('segment-time', timeMs);
  return timeMs;
}
