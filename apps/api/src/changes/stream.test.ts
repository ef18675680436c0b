import { startDiffer } from '@linepulse/differ';
import type { Snapshot } from '@linepulse/model';
import { apiClient } from '@linepulse/tools/testing/api';
import { anAlert, aSnapshot, aTrip, aVehicle, EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { PATIENTLY, publish } from '@linepulse/tools/testing/pipeline';
import { useRuntimes } from '@linepulse/tools/testing/runtime';
import { StreamClient } from '@linepulse/tools/testing/stream-client';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { createServer } from '../server.ts';
import { STREAM_LIMITS, type StreamLimits } from './limits.ts';

const runtimes = useRuntimes();

async function city(limits: Partial<StreamLimits> = {}) {
  const runtime = await runtimes.open();
  await runtime.start(startDiffer);
  const { app } = await createServer(runtime, { streamLimits: { ...STREAM_LIMITS, keepAliveMs: 600_000, ...limits } });
  onTestFinished(() => app.close());
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  let time = EIGHT_O_CLOCK;
  /** Each snapshot is a second after the one before. */
  const next = (content: Partial<Snapshot>, feed?: string) => publish(runtime, aSnapshot(time++, content), feed);
  return { runtime, url, next, api: apiClient(url), stream: runtime.broker.keys('city').changes };
}

const late = (id: string, delay: number) => aTrip(id, { key: id, delay });

describe.each(['websocket', 'sse'] as const)('over %s', (transport) => {
  it('sends the state as the lists give it, then synced, then each change, and resumes', async () => {
    const { url, next, api } = await city();
    await next({ trips: [late('a', 1), late('b', 1)] });
    const client = new StreamClient('', transport).connect(url);
    expect(await client.told(3)).toEqual(['added a', 'added b', 'synced']);
    expect([...client.state.values()]).toEqual(await api.list('trips'));

    await next({ trips: [late('a', 2)] });
    expect((await client.told(5)).slice(3)).toEqual(['changed a', 'missing b']);
    expect(client.messages[3]).toMatchObject({ feed: 'trips', time: '2026-01-05T08:00:01Z', value: { delay: 2 } });

    client.disconnect();
    await next({ trips: [late('a', 3), late('c', 1)] });
    await next({ trips: [late('a', 4), late('c', 1)] });
    expect(await client.connect(url, 1).told(1)).toEqual(['changed a']);
    expect(await client.connect(url).told(3)).toEqual(['added c', 'changed a', 'synced']);
  });
});

it('announces a vehicle that leaves the box and a trip that leaves the line, live and on resume', async () => {
  const { url, next } = await city();
  await next({ trips: [late('t', 0)], vehicles: [aVehicle('v'), aVehicle('far', { lat: 10 })] });
  const join = () => new StreamClient('line=r7&bbox=24,60,25,61').connect(url);
  const [live, away] = [join(), join()];
  await Promise.all([live.told(3), away.told(3)]);
  away.disconnect();
  const vehicles = [aVehicle('v', { lat: 62 }), aVehicle('far', { lat: 11 })];
  await next({ trips: [{ ...late('t', 0), line: 'r8' }], vehicles });

  const expected = ['missing t', 'missing v', 'synced'];
  expect((await live.told(5)).slice(2).sort()).toEqual(expected);
  expect((await away.connect(url).told(3)).sort()).toEqual(expected);
});

it("updates a vehicle when its trip's delay changes, live and on resume", async () => {
  const { url, next } = await city();
  await next({ vehicles: [aVehicle('v', { trip: late('t', 0) }), aVehicle('other')] }, 'positions');
  const client = new StreamClient('entity=vehicle').connect(url);
  await client.told(3);
  await next({ trips: [late('t', 30)] });
  await client.told(4);
  expect(client.messages[3]).toMatchObject({ kind: 'changed', feed: 'positions', key: 'v', value: { delay: 30 } });

  expect(await client.connect(url, 1).told(1)).toEqual(['synced']);
  await next({ trips: [late('t', 90)] });
  expect(await client.connect(url).told(2)).toEqual(['changed v', 'synced']);
  expect(client.state.get('vehicle positions v')).toMatchObject({ delay: 90 });
});

it('shows an alert for as long as it is active, and brings names when the timetable arrives', async () => {
  const { runtime, url, next } = await city();
  const alerts = [anAlert('brief', { activePeriods: [{ start: EIGHT_O_CLOCK + 1, end: EIGHT_O_CLOCK + 2 }] })];
  const client = new StreamClient().connect(url);
  await client.told(1);
  for (const _ of [0, 1, 2]) await next({ alerts, trips: [late('t', 0)] });
  await client.told(4);
  await runtime.timetables.adopt('city', await timetableFrom({ calls: { t: 's1 08:00, s2 08:10' } }));

  expect(await client.told(5)).toEqual(['synced', 'added t', 'added brief', 'missing brief', 'changed t']);
  expect(client.messages[4]?.value).toMatchObject({ stopName: 'Stop s1' });
});

it('brings new names on resume to a trip that has had only a heartbeat, which a client may ignore', async () => {
  const { runtime, url, next, api } = await city();
  const trips = [late('t', 0)];
  await next({ trips });
  const client = new StreamClient();
  await client.connect(url, 2).told(2);
  await runtime.timetables.adopt('city', await timetableFrom({ calls: { t: 's1 08:00, s2 08:10' } }));
  await publish(runtime, aSnapshot(EIGHT_O_CLOCK + 70, { trips }));

  expect(await client.connect(url).told(3)).toEqual(['heartbeat t', 'changed t', 'synced']);
  expect([...client.state.values()]).toEqual(await api.list('trips'));
});

describe('a reset comes first', () => {
  it('after half a state, a cursor that makes no sense, or one that was trimmed away', async () => {
    const { runtime, url, next, stream } = await city();
    await next({ trips: [late('a', 1), late('b', 1)] });
    const client = new StreamClient();
    const afresh = ['added a', 'added b', 'synced'];
    async function expectReset() {
      const [first, ...rest] = await client.connect(url, 4).told(4);
      expect([first, rest.sort()]).toEqual(['reset', afresh]);
    }
    await client.connect(url, 1).told(1);
    await expectReset();

    for (const delay of [2, 3]) await next({ trips: [late('a', delay), late('b', 1)] });
    await runtime.broker.redis.xtrim(stream, 'MAXLEN', 1);
    await expectReset();
    for (const cursor of ['nonsense', '99999999999999-0.abc.0']) {
      client.cursor = cursor;
      await expectReset();
    }
  });

  it('when Redis is emptied under a connected client', async () => {
    const { runtime, url, next } = await city();
    await next({ trips: [late('old', 0)] });
    const client = new StreamClient().connect(url);
    await client.told(2);
    await runtime.broker.redis.del(await runtime.broker.redis.keys(`${runtime.broker.prefix}:{city}:*`));
    await next({ trips: [late('new', 0)] });

    await expect.poll(() => [...client.state.keys()], PATIENTLY).toEqual(['trip trips new']);
    expect(await client.told(3)).toContain('reset');
  });
});

it('gives a cursor that resumes before the first data, and keeps that of a quiet filter fresh', async () => {
  const { runtime, url, next, stream } = await city({ keepAliveMs: 20 });
  const client = new StreamClient('line=quiet');
  const quiet = { ...late('q', 0), line: 'quiet' };
  await client.connect(url, 1).told(1);
  await next({ trips: [quiet] });
  expect((await client.connect(url).told(2)).slice(0, 2)).toEqual(['added q', 'synced']);

  const before = client.cursor;
  await next({ trips: [quiet, aTrip('busy')] });
  await expect.poll(() => client.cursor, PATIENTLY).not.toBe(before);
  await runtime.broker.redis.xtrim(stream, 'MAXLEN', 1);
  expect(await client.connect(url, 1).told(1)).toEqual(['synced']);
});

it('gives only the latest of each vehicle at a set rate, and does not count the rest as a backlog', async () => {
  const { url, next } = await city({ backlogMessages: 1 });
  const moveTo = (lat: number) => next({ vehicles: [aVehicle('v', { lat })] });
  const client = new StreamClient('every=30').connect(url);
  await client.told(1);
  await moveTo(1);
  await client.told(2);
  const everything = new StreamClient().connect(url);
  await everything.told(2);
  for (const lat of [2, 3, 4, 5, 6]) {
    await moveTo(lat);
    await everything.told(lat + 1);
  }

  expect(await client.told(2)).toEqual(['synced', 'added v']);
  expect(await client.connect(url).told(2)).toEqual(['changed v', 'synced']);
  expect(client.messages[0]?.value).toMatchObject({ lat: 6 });
});

describe('limits', () => {
  // Far more than the kernel buffers for a socket.
  const heavy = (round: number) => ({
    alerts: Array.from({ length: 400 }, (_, index) => anAlert(`a${index}`, { description: `${round}`.repeat(20_000) })),
  });

  async function pausedClient(url: string) {
    const socket = new WebSocket(`${url}/api/v1/networks/city/changes`);
    onTestFinished(() => socket.terminate());
    const kinds: string[] = [];
    socket.on('message', (data) => kinds.push(JSON.parse(String(data)).kind));
    const closed = new Promise((resolve) => socket.on('close', (code, reason) => resolve(`${code} ${reason}`)));
    await new Promise((resolve) => socket.once('message', () => resolve(socket.pause())));
    return { socket, kinds, closed };
  }

  it('cuts off a client that falls behind, with the reason, while another gets everything', async () => {
    const { url, next } = await city({ backlogMessages: 1 });
    const slow = await pausedClient(url);
    const other = new StreamClient().connect(url);
    await other.told(1);
    for (const round of [1, 2, 3, 4]) {
      await next(heavy(round));
      await other.told(1 + round * 400);
    }
    slow.socket.resume();
    expect(await slow.closed).toBe('1013 The client was too slow: it fell too far behind.');
    expect(slow.kinds.at(-1)).toBe('closed');
    expect(other.isOpen).toBe(true);
  });

  it('does not count a large state as slowness', async () => {
    const { url, next } = await city({ backlogMessages: 1 });
    await next(heavy(1));
    const { socket, kinds } = await pausedClient(url);
    for (const delay of [1, 2, 3, 4]) await next({ trips: [late('t', delay)] }, 'other');
    socket.resume();
    await expect.poll(() => kinds.slice(400), PATIENTLY).toEqual(['synced', 'added', 'changed', 'changed', 'changed']);
  });

  it('refuses a client too many, and frees the place of one that has stopped reading', async () => {
    const { url, next, api } = await city({ clients: 1, stallMs: 200 });
    const slow = await pausedClient(url);
    expect(await (await api.fetch('changes')).json()).toMatchObject({ status: 503, code: 'too-many-clients' });
    await next(heavy(1));
    await expect.poll(async () => (await api.fetch('changes?entity=trip')).status, PATIENTLY).toBe(200);
    slow.socket.resume();
    expect(await slow.closed).toBe('1013 The client was too slow: it stopped reading.');
  });
});
