import type { NetworkConfig } from '@linepulse/config';
import { every, type Running, together, withLease } from '@linepulse/engine';
import { isNewestConfig, networkOf, type Runtime, requestTimetableCheck } from '@linepulse/pipeline';
import { fingerprintOfPath } from '@linepulse/timetable';
import { checkTimetable, readSignals } from './check.ts';
import { isCheckDue } from './schedule.ts';
import { isUrl } from './source.ts';

const SWEEP_EVERY_MS = 5_000;
/** So that a slow publisher does not keep other networks waiting. */
const CONCURRENT_CHECKS = 8;

/** Keeps the timetable of every network with a `gtfs` source up to date. */
export async function startTimetables(runtime: Runtime, sweepEveryMs = SWEEP_EVERY_MS): Promise<Running> {
  const { broker, clock, config, log } = runtime;
  const watched = config.networks
    .filter(({ gtfs }) => gtfs)
    .map((network) => ({ network, hasChanged: watch(network) }));
  const stopping = new AbortController();

  // Each check schedules the next. This adds one for a start, changed files, a fall in matched trips, or a lost job.
  async function sweep(): Promise<void> {
    if (watched.length === 0 || !(await isNewestConfig(broker, 'fetcher', config.revisionMs))) return;
    for (const { network, hasChanged } of watched) {
      if (await hasChanged()) await requestTimetableCheck(broker, network.id, clock());
      if (!isCheckDue(await readSignals(runtime, network), clock())) continue;
      await broker.queue('timetable').add(network.id, { network: network.id }, { deduplication: { id: network.id } });
    }
  }

  async function check({ network }: { network: string }): Promise<string | null> {
    const known = networkOf(runtime, network);
    if (!known || !(await isNewestConfig(broker, 'fetcher', config.revisionMs))) return null;
    const key = broker.keys(network).named('timetable:lease');
    return withLease(broker.redis, key, () => checkTimetable(runtime, known, stopping.signal));
  }

  const running = together(
    broker.work('timetable', check, { concurrency: CONCURRENT_CHECKS }),
    every(sweepEveryMs, 'Scheduling the timetable checks', log, sweep),
  );
  return {
    stop() {
      stopping.abort();
      return running.stop();
    },
  };
}

/** Answers true at the first look, and whenever a path's files have changed and then stood still for one more look. */
function watch({ gtfs }: NetworkConfig): () => Promise<boolean> {
  let reported: string | undefined;
  let previous: string | undefined;
  return async () => {
    const current = gtfs && !isUrl(gtfs) ? await fingerprintOfPath(gtfs.location).catch(() => 'unreadable') : 'remote';
    const hasChanged = current !== reported && (previous === undefined || current === previous);
    previous = current;
    if (hasChanged) reported = current;
    return hasChanged;
  };
}
