import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, range } from '@linepulse/base';
import { judgeSnapshot, NEW_FEED_CLOCK, openFeed, packSnapshot } from '@linepulse/formats/gtfs-realtime';
import { HOUR, MINUTE } from '@linepulse/model';
import { importTimetable, type Timetable } from '@linepulse/timetable';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { type FeedSpec, feedBody } from '@linepulse/tools/testing/feeds';
import { httpFeed } from '@linepulse/tools/testing/polling';
import { testNetwork } from '@linepulse/tools/testing/runtime';
import { type Tables, timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';
import { planStatus } from '../source-status.ts';
import type { SourceStatus } from './core/facts.ts';
import { followFlow } from './core/flow.ts';
import { judgeHealth } from './core/judge.ts';
import { newHealthFacts } from './read.ts';

const T0 = Date.UTC(2027, 2, 10, 8, 10) / 1000;
const IDS = range(27).map((index) => `t${index}`);
const planned = (tables: Tables = {}) =>
  timetableFrom({ calls: Object.fromEntries(IDS.map((id) => [id, 'A 08:00, B 08:40, C 09:00'])), ...tables });

/** Keeps a feed's status as its fetcher does. */
function watch(timetable: Timetable | null, id = 'trips') {
  const timetables = timetable ? [timetable] : [];
  const network = testNetwork({ feeds: [httpFeed('http://127.0.0.1/feed', { id })] });
  const source: Partial<SourceStatus> = { intervalSeconds: 20 };
  let clock = NEW_FEED_CLOCK;
  return {
    source,
    poll(body: Buffer, now: number) {
      const [feed, receivedAtMs] = [openFeed(body), now * 1000];
      const judged = judgeSnapshot(clock, { ...feed, receivedAtMs });
      clock = judged.clock;
      Object.assign(source, planStatus(timetables, receivedAtMs));
      if (judged.verdict !== 'accepted') return;
      const review = packSnapshot(feed, judged.time, timetables);
      const flow = followFlow(source.flow ?? null, review, receivedAtMs);
      Object.assign(source, review, { flow, acceptedAtMs: receivedAtMs, snapshotTime: judged.time });
    },
    judge(now: number) {
      const facts = newHealthFacts(network, now * 1000);
      const feeds = facts.feeds.map((feed) => ({ ...feed, source }));
      return judgeHealth({ ...facts, feeds, timetable: { error: null, inForce: timetable } });
    },
  };
}

/** Polls every 20 s for some time, and gives the first unhealthy judgement. */
function firstFault(
  feed: ReturnType<typeof watch>,
  specAt: (now: number) => FeedSpec,
  start = T0,
  seconds = 20 * MINUTE,
) {
  for (let now = start; now <= start + seconds; now += 20) {
    feed.poll(feedBody({ time: now, ...specAt(now) }), now);
    const { healthy, problems, feeds } = feed.judge(now);
    if (!healthy) return { ...at(problems, 0), state: at(feeds, 0).state, after: now - start };
  }
  return null;
}

const tripsAt = (time: number, { ids = IDS, stop = 'B', isDated = true } = {}): FeedSpec => ({
  trips: ids.map((tripId) => ({
    tripId,
    timestamp: isDated ? time : undefined,
    stops: [{ stop, time: T0 + 30 * MINUTE + ((time - T0) % 300) }],
  })),
});
const vehiclesAt = (time: number): FeedSpec => ({
  vehicles: IDS.map((id) => ({ id, tripId: id, lat: 60, lon: 25, time })),
});
const FAULT = T0 + 100;

describe('a feed', () => {
  it.each<[string, (now: number) => FeedSpec, string, number]>([
    ['freezes under an advancing header', (now) => tripsAt(Math.min(now, FAULT)), 'feed-frozen', 220],
    ['freezes, and dates nothing', (now) => tripsAt(Math.min(now, FAULT), { isDated: false }), 'feed-frozen', 220],
    ['has positions that freeze', (now) => vehiclesAt(Math.min(now, FAULT)), 'feed-frozen', 220],
    ['has long been frozen', () => tripsAt(T0 - 30 * MINUTE), 'old-trip-updates', 0],
    ['goes empty', (now) => (now > FAULT ? {} : tripsAt(now)), 'feed-empty', 220],
    ['is empty and frozen from the start', () => ({ time: T0 }), 'feed-empty', 120],
    ['has positions that are all skipped', (now) => vehiclesAt(now - 11 * MINUTE), 'all-left-out', 120],
    ['has positions that all lag', (now) => vehiclesAt(now - 7 * MINUTE), 'old-positions', 0],
    ['is two hours old', (now) => ({ ...tripsAt(now), time: now - 2 * HOUR }), 'feed-behind', 0],
  ])('is stale when it %s', async (_, specAt, code, after) => {
    const fault = firstFault(watch(await planned()), specAt);
    expect(fault).toMatchObject({ code, after, state: 'stale', cause: 'feed', advice: expect.any(String) });
    expect(fault?.sinceMs).toBeLessThanOrEqual(FAULT * 1000);
  });

  it('is stale when it empties at once, even without a timetable', () => {
    const running = (now: number) => ({ trips: IDS.map((tripId) => ({ tripId, delay: now - T0 })) });
    expect(firstFault(watch(null), (now) => (now > FAULT ? {} : running(now)))).toMatchObject({ code: 'feed-empty' });
  });

  it.each<[string, (now: number) => FeedSpec, number, string?]>([
    ['works', tripsAt, T0],
    ['is empty at night', () => ({}), T0 - 6 * HOUR],
    ['is empty and frozen at night', () => ({ time: T0 - 7 * HOUR }), T0 - 6 * HOUR],
    ['has no alerts to give', () => ({ time: T0 }), T0, 'alerts'],
    ['has a clock 2 minutes ahead', (now) => ({ ...vehiclesAt(now + 120), time: now + 120 }), T0],
  ])('is healthy when it %s', async (_, specAt, start, id) => {
    expect(firstFault(watch(await planned(), id), specAt, start)).toBeNull();
  });

  it('gets three of its usual updates, where that is longer than 2 minutes', async () => {
    const everyHundred = (now: number) => tripsAt(Math.min(now - ((now - T0) % 100), T0 + 500));
    expect(firstFault(watch(await planned()), everyHundred)).toMatchObject({ code: 'feed-frozen', after: 800 });
  });

  const ago = (seconds: number) => (T0 - seconds) * 1000;
  const lastError = { code: 'http-404', message: 'Not found.', advice: 'Check the URL.', atMs: ago(5) };
  const polling = { polledAtMs: ago(5), nextPollAtMs: ago(-15), acceptedAtMs: ago(5), failures: 0 };
  it.each<[string, Partial<SourceStatus>, string, string]>([
    ['has not been polled', {}, 'starting', 'Waiting'],
    ['waits for its timetable', { ...polling, heldBodies: 3 }, 'starting', 'timetable'],
    ['has recovered', { ...polling, lastError }, 'ok', 'arriving'],
    ['has bad polls', { ...polling, lastError, failures: 2 }, 'failing', 'Not found. Check the URL.'],
    ['keeps sending the same', { ...polling, acceptedAtMs: ago(600) }, 'stale', '10 minutes'],
    ['is polled seldom', { ...polling, acceptedAtMs: ago(600), intervalSeconds: 300 }, 'ok', 'arriving'],
    ['has lost its fetcher', { ...polling, polledAtMs: ago(600), nextPollAtMs: ago(580) }, 'stale', 'fetcher'],
    ['has heard nothing', { listeningSinceMs: ago(130) }, 'stale', 'topics'],
    ['is held back', { ...polling, paused: true }, 'paused', 'aggregator'],
  ])('says so when it %s', (_, source, state, words) => {
    const feed = watch(null);
    Object.assign(feed.source, source);
    expect(feed.judge(T0).feeds).toMatchObject([{ state, summary: expect.stringContaining(words) }]);
  });
});

it('does not call a feed that nothing ever reads starting for ever', () => {
  const facts = newHealthFacts(testNetwork({ feeds: [httpFeed('http://127.0.0.1/feed')] }), T0 * 1000);
  expect(judgeHealth({ ...facts, nowMs: (T0 + 121) * 1000 }).problems).toMatchObject([{ code: 'not-polled' }]);
});

describe('a timetable', () => {
  const lastYear = [{ service_id: 'daily', date: 20260310, exception_type: 1 }];
  it.each<[string, Tables, (now: number) => FeedSpec, string]>([
    ['has expired', { calendar_dates: lastYear }, tripsAt, 'timetable-expired'],
    ['matches no trip', {}, (now) => tripsAt(now, { ids: IDS.map((id) => `x${id}`) }), 'timetable-matches-nothing'],
    ['has other stop ids', {}, (now) => tripsAt(now, { stop: '0042' }), 'timetable-stop-ids'],
    ['is one hour off', { timeZone: 'Europe/Berlin' }, tripsAt, 'timetable-time-zone'],
    ['is five hours off', { timeZone: 'America/New_York' }, tripsAt, 'timetable-time-zone'],
  ])('gets the blame when it %s', async (_, tables, specAt, code) => {
    const feed = watch(await planned(tables));
    expect(firstFault(feed, specAt)).toMatchObject({ code, cause: 'timetable', state: 'degraded', after: 0 });
    expect(feed.source.findings?.filter(({ code }) => /implausible|stop-updates/.test(code))).toEqual([]);
  });
});

describe.skipIf(corpusIsAbsent)('a real recording', () => {
  it.each([
    ['auckland/trip-updates', 'auckland/gtfs-3-routes.zip'],
    ['austin/vehicle-positions', 'austin/gtfs.zip'],
    ['boston/trip-updates', 'boston/gtfs-partial.zip'],
    ['boston/vehicle-positions', 'boston/gtfs-partial.zip'],
    ['new-york-midnight/feed', null],
    ['sydney/trip-updates', null],
    ['sydney/vehicle-positions', null],
    ['washington/coordinates-only', 'washington/gtfs.zip'],
    ['washington/vehicle-positions', 'washington/gtfs.zip'],
  ])('%s is healthy at each of its polls, unless it has gone empty', async (name, gtfs) => {
    const feed = watch(gtfs ? await importTimetable(corpusPath('recordings', gtfs)) : null, 'feed');
    const folder = corpusPath('recordings', name);
    const bodies = readdirSync(folder).map((file) => readFileSync(join(folder, file)));
    const polls = bodies
      .map((body) => ({ body, time: openFeed(body).headerTime ?? 0 }))
      .sort((a, b) => a.time - b.time);
    const faults = polls.flatMap(({ body, time }, index) => {
      feed.poll(body, time);
      // A longer gap is a hole in the recording, in which the feed did not work for us.
      const until = Math.min(polls[index + 1]?.time ?? time, time + 2 * MINUTE) - 1;
      // Austin's has an outage of nearly four hours, in which every snapshot is empty.
      const isOutage = name.startsWith('austin') && openFeed(body).entityCount === 0;
      const problems = [time, until].flatMap((now) => feed.judge(now).problems);
      return problems
        .filter(({ code }) => !isOutage || code !== 'feed-empty')
        .map(({ message }) => `${time} ${message}`);
    });
    expect(polls.length).toBeGreaterThan(4);
    expect(faults).toEqual([]);
  });
});
