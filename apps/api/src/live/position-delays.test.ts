import { startAggregator } from '@linepulse/aggregator';
import { startDiffer } from '@linepulse/differ';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { isoTime } from '@linepulse/model';
import { serveApi } from '@linepulse/tools/testing/api';
import { type FeedSpec, feedBody } from '@linepulse/tools/testing/feeds';
import { clock } from '@linepulse/tools/testing/journeys';
import { PATIENTLY, publish, send, untilDrained } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { StreamClient } from '@linepulse/tools/testing/stream-client';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { expect, it } from 'vitest';

const runtimes = useRuntimes();
const FEEDS = ['positions', 'trips'];
// The stops lie on a line, 1,112 m apart.
const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:04, C 08:08, D 08:12, E 08:16' } });
const NAME = { tripId: 't1', line: 'r1', startDate: '20260105' };

/** The vehicle, a minute behind its plan. */
const fix = (time: string) => ({
  vehicles: [
    { id: 'v1', ...NAME, time: clock(time), lon: 25, lat: 60 + Math.max(0, clock(time) - clock('08:01')) / 24_000 },
  ],
});
const update = (delay: number) => ({ trips: [{ ...NAME, delay }] });

async function open() {
  const network = testNetwork({ feeds: FEEDS.map((id) => ({ kind: 'recording', id })) });
  const runtime = await runtimes.open({ config: testConfig([network]) });
  await runtime.timetables.adopt('city', timetable);
  await runtime.start(startDiffer, startAggregator);
  const api = await serveApi(runtime);
  const poll = (feed: string, time: string, content: Omit<FeedSpec, 'time'> = {}) => {
    const opened = openFeed(feedBody({ time: clock(time), ...content }));
    return publish(runtime, readSnapshot(opened, clock(time), [timetable]).snapshot, feed);
  };
  const stored = async (path: string) => {
    for (const feed of FEEDS) await send(runtime, { type: 'end', time: 0, retire: false }, feed);
    await untilDrained(runtime);
    return api.list(`${path}from=2026-01-05T08:00:00Z&to=2026-01-05T08:30:00Z`);
  };
  const live = async () => [
    ...(await api.list('trips')).map(({ status, delay, delaySource }) => `${status} ${delay} ${delaySource}`),
    ...(await api.list('vehicles')).map(({ delay }) => `vehicle ${delay}`),
  ];
  return { api, poll, stored, live };
}

it('makes a trip of a vehicle, from its wait at the origin until its fix is old', async () => {
  const { api, poll, live } = await open();
  await poll('positions', '07:59', fix('07:59'));
  expect(await live()).toEqual(['upcoming 0 position', 'vehicle 0']);
  await poll('positions', '08:00:40', fix('08:00:40'));
  expect(await live()).toEqual(['running 40 position', 'vehicle 40']);
  for (const time of ['08:02', '08:03']) await poll('positions', time, fix(time));
  await poll('positions', '08:05:59', fix('08:03'));
  expect(await api.list('trips')).toMatchObject([{ delay: 60, stop: 'B', asOf: isoTime(clock('08:03')) }]);
  await poll('positions', '08:06', fix('08:03'));
  expect(await live()).toEqual(['vehicle null']);
});

it('lists a trip once, from the feed while that works and gives a delay, and keeps every consumer in step', async () => {
  const { api, poll, live } = await open();
  const [steady, fickle] = [new StreamClient().connect(api.url), new StreamClient()];
  const shows = async (...expected: string[]) => {
    expect(await live()).toEqual(expected);
    const rows = [...(await api.list('trips')), ...(await api.list('vehicles'))];
    const state = new Map(rows.map((row) => [`${row.entity} ${row.feed} ${row.key ?? row.id}`, row]));
    for (const client of [steady, fickle.connect(api.url)])
      await expect.poll(() => client.state, PATIENTLY).toEqual(state);
    fickle.disconnect();
  };
  await poll('positions', '08:02', fix('08:02'));
  await shows('running 60 position', 'vehicle 60');
  await poll('trips', '08:02', update(200));
  await shows('running 200 feed', 'vehicle 200');
  await poll('positions', '08:04', fix('08:04'));
  await shows('running 200 feed', 'vehicle 200');
  await poll('positions', '08:04:10', fix('08:04:10'));
  await shows('running 60 position', 'vehicle 60');
  await poll('trips', '08:04:20', update(200));
  await shows('running 200 feed', 'vehicle 200');
  await poll('trips', '08:04:30', { trips: [NAME] });
  await shows('running 60 position', 'vehicle 60');
  await poll('trips', '08:04:40', { trips: [{ ...NAME, relationship: 'CANCELED' }] });
  await shows('cancelled null feed', 'vehicle null');
});

it.each(FEEDS)('counts positions after the trip updates in the feed %s, window by window', async (feed) => {
  const { poll, stored } = await open();
  await poll('positions', '08:02', fix('08:02'));
  await poll(feed, '08:03', { ...update(200), ...(feed === 'positions' && fix('08:03')) });
  for (const time of ['08:04', '08:06', '08:07']) await poll('positions', time, fix(time));
  expect(await stored('windows?dimension=network&')).toMatchObject([
    { count: 1, mean: 200 },
    { count: 2, mean: 60 },
  ]);
});

const POSITIONS = ['08:02', '08:02:30', '08:03', '08:06'].map((time) => ['positions', time, fix(time)] as const);
const UPDATES = [
  ['trips', '08:02:10', update(100)],
  ['trips', '08:03', update(200)],
  ['trips', '08:06:10', update(300)],
] as const;

it.each([
  { order: 'by time', polls: [...UPDATES, ...POSITIONS].sort((a, b) => clock(a[1]) - clock(b[1])) },
  { order: 'positions first', polls: [...POSITIONS, ...UPDATES] },
  { order: 'trip updates first', polls: [...UPDATES, ...POSITIONS] },
])('stores the same delays with the polls $order', async ({ polls }) => {
  const { poll, stored } = await open();
  for (const [feed, time, content] of polls) await poll(feed, time, content);
  expect((await stored('positions?')).map(({ delay }) => delay)).toEqual([60, 100, 200, 60]);
});

it('leaves a line unwatched while it has a vehicle on no known trip', async () => {
  const missedWith = async (vehicles: FeedSpec['vehicles']) => {
    const { poll, stored } = await open();
    for (let minute = -30; minute <= 50; minute += 2)
      await poll('positions', `08:${minute}`, {
        vehicles: vehicles?.map((each) => ({ ...each, time: clock(`08:${minute}`) })),
      });
    return (await stored('punctuality?by=network&'))[0];
  };
  expect(await missedWith([])).toMatchObject({ tripsNeverSeen: 1 });
  expect((await missedWith([{ id: 'v1', line: 'r1', lat: 61, lon: 26 }]))?.tripsNeverSeen ?? 0).toBe(0);
});
