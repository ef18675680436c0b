import { getOrCreate, range } from '@linepulse/base';
import { HOUR, localDate, toSeconds } from '@linepulse/model';
import type { Watch } from '@linepulse/observing';
import { type Gap, type Runtime, readGaps, timeZoneOf } from '@linepulse/pipeline';
import { storeWatches } from './store/coverage.ts';

/** A poll that fails is made up for by the next. Whether several were an outage, the feed's silence decides. */
const PAUSES = ['disk-full', 'backlog-full'];
/** By then a replica that was handing over a topic has said how long it listened. */
const SETTLED_MS = 30_000;
/** Shorter than any local day. */
const STEP_SECONDS = 12 * HOUR;

/** For each process, by feed, up to when the gaps are stored. Storing one again changes nothing. */
const storedUntilMs = new WeakMap<Runtime['db'], Map<string, number>>();

/** Watched time is filed under the date on which a stretch of it ends, which may be the one after the gap's. */
function watchesOf(feed: string, { sinceMs, untilMs }: Gap, timeZone: string): Watch[] {
  const [since, until] = [toSeconds(sinceMs), Math.ceil(untilMs / 1000)];
  const times = range(Math.ceil((until - since) / STEP_SECONDS)).map((step) => since + step * STEP_SECONDS);
  const dates = new Set([...times, until, until + HOUR].map((time) => localDate(time, timeZone)));
  return [...dates].map((date) => ({ feed, date, stretch: [since, until], isLost: true, lineHashes: [] }));
}

/** Takes the time in which a feed was paused, or its messages were lost, out of what was watched. */
export async function storeGaps(runtime: Runtime): Promise<boolean> {
  const { broker, db, config, clock } = runtime;
  const stored = getOrCreate(storedUntilMs, db, () => new Map<string, number>());
  const [fromMs, toMs] = [clock() - config.retention.visitsSeconds * 1000, clock() - SETTLED_MS];
  for (const { id: network, feeds } of config.networks) {
    for (const { id: feed, kind } of feeds) {
      const name = `${network}/${feed}`;
      const gaps = (await readGaps(broker, { network, feed }))
        .filter(({ code }) => kind === 'mqtt' || PAUSES.includes(code))
        .filter(({ untilMs }) => untilMs > (stored.get(name) ?? fromMs) && untilMs <= toMs);
      if (gaps.length === 0) continue;
      const timeZone = await timeZoneOf(runtime, network);
      const watches = gaps.flatMap((gap) => watchesOf(feed, gap, timeZone));
      await storeWatches(db, network, watches, clock());
      stored.set(name, Math.max(...gaps.map(({ untilMs }) => untilMs)));
    }
  }
  // All are stored in one step.
  return false;
}
