import { PassThrough } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { ExplainedError, range } from '@linepulse/base';
import { type HttpFeed, type NetworkConfig, redactorFor } from '@linepulse/config';
import {
  HOLD_LIMITS,
  OFFSET,
  peekArchive,
  peekInbox,
  readGaps,
  writeStorageFact,
  writeTimetableCheck,
} from '@linepulse/pipeline';
import { createLogger, startTracing } from '@linepulse/telemetry';
import type { Reply, Responder } from '@linepulse/tools/testing/feed-server';
import { feedBody } from '@linepulse/tools/testing/feeds';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import {
  agePollLease,
  httpFeed,
  inboxSnapshots,
  pollingConfig,
  sourceStatus,
  testFeedServer,
} from '@linepulse/tools/testing/polling';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { freePort } from '@linepulse/tools/testing/services/ports';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Poller } from './poller.ts';

const runtimes = useRuntimes();
const REF = { network: 'city', feed: 'trips' };
const WITH_TIMETABLE = { gtfs: { location: '/timetable.zip', headers: {} } };
const T0 = Date.UTC(2027, 2, 10, 8) / 1000;

const body = (time?: number, delay = 60) =>
  feedBody({ time, trips: [{ tripId: 't1', line: 'r7', stops: [{ stop: 'B', time: T0 + 9_000, delay }] }] });
const good = (time: number, headers: Reply['headers'] = {}): Reply => ({ body: body(time), headers });

interface Setting {
  feed?: Partial<HttpFeed>;
  network?: Partial<NetworkConfig>;
  query?: string;
  databaseUrl?: string;
}

/** One feed, and fetchers whose clock the test sets in seconds after T0. */
async function feedThatAnswers(
  script: (Reply | Responder)[],
  { feed, network, query = '', ...services }: Setting = {},
) {
  const server = await testFeedServer();
  const config = pollingConfig([httpFeed(server.serve('/feed', ...script) + query, feed)], network);
  let nowMs = T0 * 1000;
  const destination = new PassThrough();
  const log = createLogger({ redact: redactorFor(config), destination });
  const runtime = await runtimes.open({ config, log, clock: () => nowMs, ...services });
  const poller = new Poller(runtime);
  const setClock = (seconds: number) => {
    nowMs = (T0 + seconds) * 1000;
  };
  const tickAt = (seconds: number, by = poller) => {
    setClock(seconds);
    // A bad poll is known by its code.
    return by.tick(REF).catch((error) => (error instanceof ExplainedError ? error.code : Promise.reject(error)));
  };
  return {
    server,
    runtime,
    poller,
    setClock,
    tickAt,
    async ticksAt(...times: number[]) {
      const results: (string | null)[] = [];
      for (const seconds of times) results.push(await tickAt(seconds));
      return results;
    },
    ageLease: (seconds: number) => agePollLease(runtime, seconds),
    status: () => sourceStatus(runtime),
    nextPollAt: async () => ((await sourceStatus(runtime)).nextPollAtMs ?? 0) / 1000 - T0,
    snapshotTimes: async () => (await inboxSnapshots(runtime)).map(({ time }) => time - T0),
    conditions: () => server.requests().map(({ headers }) => headers['if-none-match'] ?? null),
    logged: () => String(destination.read() ?? ''),
    untilAsked: (count: number) => expect.poll(() => server.requests().length, PATIENTLY).toBe(count),
  };
}

function heldBack(reply: Reply): { responder: Responder; release(): void } {
  let release = () => {};
  const released = new Promise<Reply>((resolve) => {
    release = () => resolve(reply);
  });
  return { responder: () => released, release };
}

describe('a good poll', () => {
  it.each<[string, Reply]>([
    ['labelled text/plain', good(T0, { 'content-type': 'text/plain' })],
    ['gzipped with no label', { body: gzipSync(body(T0)) }],
    ['gzipped', { body: gzipSync(body(T0)), headers: { 'content-encoding': 'gzip' } }],
  ])('puts protobuf that is %s in the inbox', async (_, reply) => {
    const feed = await feedThatAnswers([reply]);
    expect(await feed.tickAt(2)).toBe('accepted');
    expect(await inboxSnapshots(feed.runtime)).toMatchObject([{ time: T0, trips: [{ tripId: 't1', delay: 60 }] }]);
    expect(await feed.status()).toMatchObject({
      polls: { accepted: 1 },
      snapshotTime: T0,
      acceptedAtMs: (T0 + 2) * 1000,
      failures: 0,
    });
  });

  it('gives the share of trips that the timetable knows, where there are enough to tell', async () => {
    const trips = range(10).map((number) => ({ tripId: `t${number}`, stops: [{ stop: 'B', delay: 60 }] }));
    const feed = await feedThatAnswers([good(T0), { body: feedBody({ time: T0 + 20, trips }) }]);
    await feed.runtime.timetables.adopt('city', await timetableFrom({ calls: { t1: 'A 08:00, B 10:29' } }));
    await feed.tickAt(0);
    expect(await feed.status()).toMatchObject({ matchedShare: null });
    await feed.tickAt(20);
    expect(await feed.status()).toMatchObject({ matchedShare: 0.1 });
  });

  it('starts a trace of its own, which the inbox and the status carry', async () => {
    onTestFinished((await startTracing('test')).stop);
    const feed = await feedThatAnswers([good(T0), good(T0 + 20)]);
    await feed.ticksAt(0, 5);
    const { traceId } = await feed.status();
    expect((await peekInbox(feed.runtime.broker, REF))[0]?.trace).toMatch(new RegExp(`^00-${traceId}-`));
    await feed.tickAt(20);
    expect((await feed.status()).traceId).toMatch(new RegExp(`^(?!${traceId})[0-9a-f]{32}$`));
  });
});

describe('a bad poll', () => {
  const ETAG = { etag: '"a7"' };
  it.each<[string, Reply]>([
    ['html-body', { body: '<html>Down for repairs</html>', headers: ETAG }],
    ['json-not-a-feed', { body: '{"error":"bad key"}', headers: ETAG }],
    ['empty-body', { headers: ETAG }],
    ['cut-short', { body: Buffer.concat([body(T0 + 20), body(T0 + 20)]), headers: ETAG, fault: 'cut' }],
    ['truncated-body', { body: body(T0 + 20).subarray(0, -3), headers: ETAG }],
    ['too-large', { body: 'xx', headers: { ...ETAG, 'content-length': String(2 ** 30) }, fault: 'stall' }],
    ['redirect-loop', { status: 302, headers: { location: '/feed' } }],
    ['server-error', { status: 500, body: body(T0 + 20), headers: ETAG }],
  ])('is counted as %s, and changes neither the inbox, the validators nor the clock', async (code, reply) => {
    const feed = await feedThatAnswers([good(T0, { etag: '"a6"' }), reply]);
    expect(await feed.ticksAt(0, 20)).toEqual(['accepted', code]);
    expect(await feed.snapshotTimes()).toEqual([0]);
    expect(await feed.status()).toMatchObject({
      polls: { accepted: 1, [code]: 1 },
      failures: 1,
      snapshotTime: T0,
      lastError: { code, advice: expect.any(String), atMs: (T0 + 20) * 1000 },
    });
    feed.server.serve('/feed', good(T0 + 10));
    expect(await feed.tickAt(30)).toBe('accepted');
    expect(feed.conditions().at(-1)).toBe('"a6"');
  });

  it('backs off further each time, is logged once, and is forgotten after a good one', async () => {
    const down = { status: 503 };
    const feed = await feedThatAnswers([down, down, down, good(T0), down]);
    for (const [now, shortest, longest] of [
      [0, 5, 6],
      [100, 8, 12],
      [200, 16, 24],
      [300, 20, 20],
      [400, 5, 6],
    ] as const) {
      await feed.tickAt(now);
      expect(await feed.nextPollAt()).toBeGreaterThanOrEqual(now + shortest);
      expect(await feed.nextPollAt()).toBeLessThanOrEqual(now + longest);
    }
    expect(feed.logged().match(/answered 503|answers well again/g)).toEqual([
      'answered 503',
      'answers well again',
      'answered 503',
    ]);
  });

  it.each<Reply>([
    { status: 429, headers: { 'retry-after': '120' } },
    { status: 503, headers: { 'retry-after': 'Wed, 10 Mar 2027 08:02:00 GMT', date: 'Wed, 10 Mar 2027 08:00:00 GMT' } },
  ])('keeps every fetcher away for as long as a $status asks', async (refusal) => {
    const feed = await feedThatAnswers([refusal, good(T0)]);
    await feed.tickAt(0);
    const other = new Poller(feed.runtime);
    expect(await feed.tickAt(115, other)).toBeNull();
    expect(await feed.tickAt(120, other)).toBe('accepted');
  });

  it('is not repeated sooner than the interval after a 429 that names no time', async () => {
    const feed = await feedThatAnswers([{ status: 429 }], { feed: { intervalSeconds: 60 } });
    await feed.tickAt(0);
    expect(await feed.nextPollAt()).toBe(60);
  });

  it('leaves no key in Redis or the log, though the server repeats it', async () => {
    const echo: Responder = ({ url, headers }) => ({ body: `<html>No: ${url} ${headers['x-api-key']}</html>` });
    const broken = feedBody({ time: T0, entities: [{ id: 'for k-123', tripUpdate: { trip: {} } }] });
    const feed = await feedThatAnswers([{ status: 401, body: 'k-123' }, { body: broken }, echo], {
      query: '?token=k-123',
      feed: { headers: { 'x-api-key': 'h-456' } },
    });
    expect(await feed.ticksAt(0, 100, 200)).toEqual(['unauthorized', 'accepted', 'html-body']);
    const { redis } = feed.runtime.broker;
    const stored = [
      await redis.hgetall(feed.runtime.broker.keys('city').source('trips')),
      await inboxSnapshots(feed.runtime),
    ];
    const everything = feed.logged() + JSON.stringify(stored);
    expect(everything).toMatch(/Check the credentials.*No: \/feed.*"id":"for /s);
    expect(everything).not.toMatch(/k-123|h-456/);
  });
});

describe('the validators', () => {
  it('spare the body, and are left out once after five minutes of 304s', async () => {
    const stuck: Responder = ({ headers }) =>
      headers['if-none-match'] ? { status: 304 } : good(T0 + 300, { etag: 'b' });
    const feed = await feedThatAnswers([good(T0, { etag: 'a' }), stuck]);
    const results = await feed.ticksAt(0, 20, 300, 320, 340);
    expect(results).toEqual(['accepted', 'not-modified', 'not-modified', 'accepted', 'not-modified']);
    expect(feed.conditions()).toEqual([null, 'a', 'a', null, 'b']);
  });

  it('follow a new ETag on the same body, which is a duplicate', async () => {
    const feed = await feedThatAnswers([good(T0, { etag: 'a' }), good(T0, { etag: 'b' })]);
    expect(await feed.ticksAt(0, 20, 40)).toEqual(['accepted', 'duplicate', 'not-modified']);
  });

  it('go with the backoff when the URL changes, and the old config then leaves the feed alone', async () => {
    const feed = await feedThatAnswers([good(T0, { etag: 'a' }), { status: 429, headers: { 'retry-after': '900' } }]);
    await feed.ticksAt(0, 20);
    const moved = pollingConfig([httpFeed(feed.server.serve('/moved', good(T0 - 10, { etag: 'a' })))]);
    const newer = new Poller({ ...feed.runtime, config: { ...moved, revisionMs: feed.runtime.config.revisionMs + 1 } });
    expect(await feed.tickAt(25, newer)).toBe('regressed');
    expect(feed.conditions().at(-1)).toBeNull();
    expect(await feed.tickAt(60)).toBeNull();
  });
});

describe('the cadence', () => {
  it.each([
    { behaviour: 'is 20 s by default', interval: null, maxAge: '', expected: 20 },
    { behaviour: 'follows max-age', interval: null, maxAge: 'max-age=12', expected: 12 },
    { behaviour: 'is a set interval, whatever max-age says', interval: 7, maxAge: 'max-age=60', expected: 7 },
  ])('$behaviour, and late starts do not add up', async ({ interval, maxAge, expected }) => {
    const feed = await feedThatAnswers([good(T0, { etag: 'a', 'cache-control': maxAge }), { status: 304 }], {
      feed: { intervalSeconds: interval },
    });
    await feed.ticksAt(0, expected - 5, expected + 1, 2 * expected + 1, 3 * expected + 1);
    expect(await feed.status()).toMatchObject({ intervalSeconds: expected, polls: { 'not-modified': 3 } });
    expect(await feed.nextPollAt()).toBe(4 * expected);
  });

  it('is kept by the tick before a poll falls due, which waits for it', async () => {
    const feed = await feedThatAnswers([good(T0)], { feed: { intervalSeconds: 7 } });
    await feed.tickAt(0);
    const tickedAtMs = Date.now();
    expect(await feed.tickAt(6.7)).toBe('duplicate');
    expect(feed.server.requests()[1]?.atMs).toBeGreaterThan(tickedAtMs + 290);
    expect(await feed.nextPollAt()).toBe(14);
  });

  it('makes up for no polls after a gap, and takes a new interval at once', async () => {
    const feed = await feedThatAnswers([good(T0)], { feed: { intervalSeconds: 600 } });
    expect(await feed.ticksAt(0, 5_000, 5_010)).toEqual(['accepted', 'duplicate', null]);
    const config = pollingConfig([httpFeed(feed.server.url('/feed'), { intervalSeconds: 10 })]);
    expect(await feed.tickAt(5_010, new Poller({ ...feed.runtime, config }))).toBe('duplicate');
  });
});

describe("the feed's clock", () => {
  it('keeps two servers behind one address in order', async () => {
    const feed = await feedThatAnswers([30, 10, 30, 50].map((seconds) => good(T0 + seconds)));
    expect(await feed.ticksAt(40, 60, 80, 100)).toEqual(['accepted', 'regressed', 'duplicate', 'accepted']);
    expect(await feed.snapshotTimes()).toEqual([30, 50]);
  });

  it('takes the time of receipt for a header that is hours ahead, absent or 0, and reads milliseconds', async () => {
    const bodies = [body(T0 + 3 * 3_600), body(T0 + 15), body(undefined), body(0, 61), body((T0 + 75) * 1000)];
    const feed = await feedThatAnswers(bodies.map((body) => ({ body })));
    await feed.ticksAt(0, 20, 40, 60, 80);
    expect(await feed.snapshotTimes()).toEqual([0, 15, 40, 60, 75]);
  });

  it.each([
    ['sticks', T0, 'duplicate'],
    ['falls back an hour', T0 - 3_600, 'regressed'],
  ])('is set aside, with a finding, five minutes after it %s while the data changes', async (_, header, skipped) => {
    const feed = await feedThatAnswers([good(T0), (_, index) => ({ body: body(header, index) })]);
    expect(await feed.ticksAt(0, 20, 300, 320)).toEqual(['accepted', skipped, skipped, 'accepted']);
    expect(await feed.snapshotTimes()).toEqual([0, 320]);
    expect((await feed.status()).findings).toContainEqual(expect.objectContaining({ code: 'broken-clock' }));
  });

  it('gives nothing new from a dead producer, whose age shows', async () => {
    const feed = await feedThatAnswers([good(T0)]);
    await feed.ticksAt(...range(10).map((hours) => hours * 3_600));
    expect(await feed.snapshotTimes()).toEqual([0]);
    expect(await feed.status()).toMatchObject({ polls: { accepted: 1, duplicate: 9 }, acceptedAtMs: T0 * 1000 });
  });

  it('passes on a good snapshot with nothing in it', async () => {
    const feed = await feedThatAnswers([good(T0), { body: feedBody({ time: T0 + 20 }) }, good(T0 + 40)]);
    await feed.ticksAt(0, 20, 40);
    expect((await inboxSnapshots(feed.runtime)).map(({ trips }) => trips.length)).toEqual([1, 0, 1]);
  });
});

describe('the lease', () => {
  it('lets one of many fetchers poll', async () => {
    const feed = await feedThatAnswers([good(T0)]);
    const results = await Promise.all(range(8).map(() => feed.tickAt(0, new Poller(feed.runtime))));
    expect(results.filter((result) => result !== null)).toEqual(['accepted']);
    expect(feed.server.requests()).toHaveLength(1);
  });

  it.each<[string, Reply]>([
    ['a good', good(T0 + 30, { etag: 'late' })],
    ['a bad', { status: 500 }],
  ])('lapses after 8 s, and %s poll that ends after that writes nothing', async (_, reply) => {
    const late = heldBack(reply);
    const feed = await feedThatAnswers([late.responder, good(T0, { etag: 'kept' })]);
    const frozen = feed.tickAt(0, new Poller({ ...feed.runtime, clock: () => T0 * 1000 }));
    await feed.untilAsked(1);
    await feed.ageLease(4);
    expect(await feed.tickAt(5)).toBeNull();
    await feed.ageLease(8);
    expect(await feed.tickAt(10)).toBe('accepted');
    const before = await feed.status();
    late.release();
    expect(await frozen).toBeNull();
    expect(await feed.status()).toEqual(before);
    expect(await feed.snapshotTimes()).toEqual([0]);
    expect(await feed.tickAt(30)).toBe('not-modified');
  });

  it('is renewed while a slow poll lasts', async () => {
    const slow = heldBack(good(T0));
    const feed = await feedThatAnswers([slow.responder]);
    const polling = feed.tickAt(0);
    await feed.untilAsked(1);
    const firstEndMs = await feed.ageLease(0);
    await feed.ageLease(10);
    await expect.poll(() => feed.ageLease(0), PATIENTLY).toBeGreaterThan(firstEndMs);
    expect(await feed.tickAt(12)).toBeNull();
    slow.release();
    expect(await polling).toBe('accepted');
  });
});

describe('a poll that must wait', () => {
  it('pauses at a backlog of 512 MB, says so once, and goes on when it is worked off', async () => {
    const feed = await feedThatAnswers([good(T0)]);
    const { broker } = feed.runtime;
    const setBacklog = (bytes: number) =>
      broker.redis.hset(broker.keys('city').offsets, OFFSET.waitingBytes('rows'), bytes);
    await setBacklog(512 * 2 ** 20);
    expect(await feed.ticksAt(0, 5)).toEqual([null, null]);
    expect(await feed.status()).toMatchObject({ paused: true });
    expect(feed.logged().match(/is paused/g)).toHaveLength(1);
    await setBacklog(0);
    expect(await feed.tickAt(10)).toBe('accepted');
    expect(await feed.status()).toMatchObject({ paused: false });
  });

  it('leaves a gap for a pause, for bad polls and for time without a fetcher, each with its cause', async () => {
    const feed = await feedThatAnswers([good(T0), good(T0 + 20), good(T0 + 60), { status: 503 }, good(T0 + 100)]);
    const { broker } = feed.runtime;
    await feed.ticksAt(0, 20);
    await writeStorageFact(broker, 'diskPause', { freeBytes: 0, neededBytes: 1, sinceMs: 0 });
    await feed.tickAt(40);
    await writeStorageFact(broker, 'diskPause', null);
    await feed.tickAt(60);
    await feed.tickAt(80).catch(() => {});
    await feed.ticksAt(100, 120, 400);
    const gaps = await readGaps(broker, { network: 'city', feed: 'trips' });
    expect(gaps.map(({ code, sinceMs, untilMs }) => [code, (untilMs - sinceMs) / 1000])).toEqual([
      ['disk-full', 40],
      [(await feed.status()).lastError?.code, 40],
      ['not-listening', 280],
    ]);
  });

  const withTimetable = (...script: Reply[]) => feedThatAnswers(script, { network: WITH_TIMETABLE });

  it('is held until the first timetable is there, across a restart, and then read with it in order', async () => {
    const feed = await withTimetable(good(T0), good(T0 + 20), good(T0 + 40));
    expect(await feed.ticksAt(0, 20)).toEqual(['accepted', 'accepted']);
    expect(await inboxSnapshots(feed.runtime)).toEqual([]);
    const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 10:29' } });
    await feed.runtime.timetables.adopt('city', timetable);
    const restarted = range(2).map(() => new Poller(feed.runtime));
    // No poll is due, and two fetchers try at once.
    await Promise.all(restarted.map((poller) => feed.tickAt(25, poller)));
    expect(await inboxSnapshots(feed.runtime)).toHaveLength(2);
    await feed.tickAt(40);
    const read = [0, 20, 40].map((seconds) => ({ time: T0 + seconds, trips: [{ timetableId: timetable.id }] }));
    expect(await inboxSnapshots(feed.runtime)).toMatchObject(read);
    expect((await peekArchive(feed.runtime.broker, 'city')).map(({ entry }) => entry.timetableIds)).toEqual(
      read.map(() => [timetable.id]),
    );
  });

  it('is read without a timetable whose import fails, and does not ask for one', async () => {
    const onlyTimes = feedBody({ time: T0 + 20, trips: [{ tripId: 't1', stops: [{ stop: 'B', time: T0 + 90 }] }] });
    const feed = await withTimetable(good(T0), { body: onlyTimes });
    await feed.tickAt(0);
    const error = { code: 'not-found', message: 'Not found.', advice: null };
    const check = { startedAtMs: 0, nextAtMs: 0, failures: 1, error, matchedShare: null, imported: null };
    await writeTimetableCheck(feed.runtime.broker, 'city', check);
    await feed.tickAt(20);
    expect(await inboxSnapshots(feed.runtime)).toMatchObject([{ time: T0 }, { time: T0 + 20 }]);
    expect((await feed.status()).findings).toMatchObject([
      { message: expect.stringContaining('has not been imported') },
    ]);
  });

  it('is held only so long, and none is lost then', async () => {
    const times = range(HOLD_LIMITS.seconds / 20 + 2).map((poll) => 20 * poll);
    const feed = await withTimetable(...times.map((seconds) => good(T0 + seconds)));
    await feed.ticksAt(...times);
    expect((await inboxSnapshots(feed.runtime)).map(({ time }) => time - T0)).toEqual(times);
  });

  it('asks nothing of the publisher while the timetable in use cannot be loaded', async () => {
    const databaseUrl = `postgres://127.0.0.1:${await freePort()}/down`;
    const feed = await feedThatAnswers([good(T0)], { network: WITH_TIMETABLE, databaseUrl });
    await feed.ticksAt(0, 10, 20);
    expect(feed.server.requests()).toEqual([]);
    expect(await feed.status()).toMatchObject({ polls: { 'timetable-unavailable': 3 } });
    expect(await feed.nextPollAt()).toBeLessThanOrEqual(26);
  });

  it('ends at a stop without a request or an error, and gives the lease back', async () => {
    const feed = await withTimetable(good(T0));
    const polling = feed.tickAt(0);
    feed.poller.stop();
    expect(await polling).toBeNull();
    const { broker } = feed.runtime;
    expect(await broker.redis.keys(broker.keys('city').named('feed:trips:*'))).toEqual([]);
  });
});

describe('a fetcher that starts', () => {
  it('polls at once after bad polls, and backs off again', async () => {
    const feed = await feedThatAnswers([{ status: 401 }]);
    await feed.ticksAt(0, 100, 200, 300, 400, 600);
    feed.setClock(601);
    const restarted = new Poller(feed.runtime);
    expect([await feed.tickAt(601), await feed.tickAt(601, restarted), await feed.tickAt(602, restarted)]).toEqual([
      null,
      'unauthorized',
      null,
    ]);
    expect(await feed.status()).toMatchObject({ failingSinceMs: T0 * 1000 });
  });

  it('waits as long as the publisher asked', async () => {
    const feed = await feedThatAnswers([{ status: 503, headers: { 'retry-after': '120' } }, good(T0 + 120)]);
    await feed.tickAt(0);
    feed.setClock(1);
    const restarted = new Poller(feed.runtime);
    expect([await feed.tickAt(1, restarted), await feed.tickAt(120, restarted)]).toEqual([null, 'accepted']);
  });
});
