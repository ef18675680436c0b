import { startAggregator } from '@linepulse/aggregator';
import type { Departure, TripStop } from '@linepulse/api/answers';
import { startDiffer } from '@linepulse/differ';
import { Commit } from '@linepulse/engine';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { keepLatestBody } from '@linepulse/pipeline';
import type { Timetable } from '@linepulse/timetable';
import { serveApi } from './api.ts';
import { type FeedSpec, feedBody } from './feeds.ts';
import { publish } from './pipeline.ts';
import { testConfig, testNetwork, type useRuntimes } from './runtime.ts';

/** `t1 B 08:05:00 predicted 60`. */
export const inBrief = ({ tripId, stop, expectedTime, status, delay }: Departure | TripStop): string =>
  `${tripId} ${stop} ${expectedTime?.slice(11, 19) ?? '-'} ${status}${delay === null ? '' : ` ${delay}`}`;

/** A network whose bodies and clock the test gives. Its API shares nothing but Redis and the database with the rest. */
export async function networkWith(
  runtimes: ReturnType<typeof useRuntimes>,
  timetable: Timetable | null,
  { feeds = ['trips'], origin = 'live' as 'live' | 'replay', keepsVisits = false } = {},
) {
  let now = 0;
  const network = testNetwork({ origin, feeds: feeds.map((id) => ({ kind: 'recording', id })) });
  const runtime = await runtimes.open({ config: testConfig([network]) });
  if (timetable) await runtime.timetables.adopt('city', timetable);
  await runtime.start(startDiffer, ...(keepsVisits ? [startAggregator] : []));
  const api = await serveApi(await runtimes.open({ ...runtime.options, clock: () => now * 1000 }));
  const setClock = (time: number) => {
    now = time;
  };
  /** Does what a source does with a body, and moves the clock to its time. */
  async function accept(given: Buffer | FeedSpec, feed = feeds[0] ?? '') {
    const body = Buffer.isBuffer(given) ? given : feedBody(given);
    const opened = openFeed(body);
    setClock(opened.headerTime ?? now);
    const reading = readSnapshot(opened, now, timetable ? [timetable] : []);
    await keepLatestBody(new Commit(), runtime.broker.keys('city'), feed, now, reading, body).run(runtime.broker.redis);
    await publish(runtime, reading.snapshot, feed);
  }
  const departures = (query: string) => api.list<Departure>(`departures?${query}`);
  const board = async (query: string) => (await departures(query)).map(inBrief);
  const stopsOf = (key: string) => api.list<TripStop>(`trips/${encodeURIComponent(key)}/stops`);
  return { runtime, api, setClock, accept, departures, board, stopsOf };
}
