import { setTimeout as sleep } from 'node:timers/promises';
import { at, range } from '@linepulse/base';
import type { MqttFeed } from '@linepulse/config';
import { HFP, HfpReader } from '@linepulse/formats/hfp';
import { toSeconds } from '@linepulse/model';
import {
  OFFSET,
  peekArchive,
  peekInbox,
  type Runtime,
  type RuntimeOptions,
  readGaps,
  readSourceStatus,
} from '@linepulse/pipeline';
import { makeCertificate } from '@linepulse/tools/testing/certificates';
import { hfpMessage } from '@linepulse/tools/testing/hfp';
import { type MqttBrokerOptions, startMqttBroker } from '@linepulse/tools/testing/mqtt-broker';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { startRedisCluster } from '@linepulse/tools/testing/services/redis';
import { startTcpGate } from '@linepulse/tools/testing/tcp-gate';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { MessageBuffer } from './buffer.ts';
import { Connection } from './connection.ts';
import { subscriberWith } from './index.ts';
import { Sender } from './sender.ts';
import { DEFAULT_SETTINGS } from './settings.ts';
import { Status } from './status.ts';
import { TopicShare } from './topic-share.ts';

const runtimes = useRuntimes();
const REF = { network: 'city', feed: 'hfp' };
const QUICK = { batchEveryMs: 20, leaseRoundMs: 50, handoverMs: 200, firstRetryMs: 20, reconnectMs: 20 };
const [BUSES, TRAMS] = ['/hfp/v2/journey/ongoing/+/bus/#', '/hfp/v2/journey/ongoing/+/tram/#'];

async function setUp(feed: Partial<MqttFeed> = {}, broker?: MqttBrokerOptions, overrides?: Partial<RuntimeOptions>) {
  const mqtt = await startMqttBroker(broker);
  onTestFinished(mqtt.close);
  const hfp: MqttFeed = {
    kind: 'mqtt',
    id: 'hfp',
    url: mqtt.url,
    topics: [BUSES],
    username: null,
    password: null,
    ...feed,
  };
  const runtime = await runtimes.open({ config: testConfig([testNetwork({ feeds: [hfp] })]), ...overrides });
  return {
    mqtt,
    hfp,
    runtime,
    status: () => readSourceStatus(runtime.broker, REF),
    subscribed: (expected = [[BUSES]]) => expect.poll(() => mqtt.subscriptions().sort(), PATIENTLY).toEqual(expected),
    untilHeard: (count: number) => expect.poll(() => vehiclesInInbox(runtime), PATIENTLY).toEqual(ids(count)),
  };
}

const ids = (count: number) => range(count).map((number) => `1/${number}`);
const fleet = (count: number) => ids(count).map((vehicle) => hfpMessage(toSeconds(Date.now()), { vehicle }));

async function inbox({ broker }: Runtime) {
  const entries = await peekInbox(broker, { network: 'city', feed: 'hfp' }, 10_000);
  return entries.flatMap(({ message }) =>
    message.type === 'hfp' ? { ...message.batch, reports: [...message.batch.reports] } : [],
  );
}
const vehiclesInInbox = async (runtime: Runtime) =>
  (await inbox(runtime)).flatMap(({ reports }) => reports.map(({ vehicle }) => vehicle.key));

describe('the subscriber', () => {
  it.each(['mqtt', 'ws'] as const)('passes messages on in batches over %s', async (scheme) => {
    const login = { username: 'analyst', password: 'open-sesame' };
    const { mqtt, runtime, subscribed, untilHeard, status } = await setUp(login, { scheme, login });
    await runtime.start(subscriberWith({}));
    await subscribed();
    await mqtt.publish(fleet(300));
    await untilHeard(300);
    expect((await inbox(runtime)).length).toBeLessThan(100);
    expect(await status()).toMatchObject({ failures: 0, paused: false, acceptedAtMs: expect.any(Number) });
  });

  it('keeps trying a broker that is away at one pace, and backs off from one that refuses the login', async () => {
    const { mqtt, hfp } = await setUp({}, { login: { username: 'analyst', password: 'right' } });
    const gate = await startTcpGate(mqtt.url);
    onTestFinished(gate.close);
    gate.cut();
    const codes: string[] = [];
    const listener = {
      onMessage() {},
      onSubscribed() {},
      onSilence() {},
      onFailure: ({ code }: { code: string }) => codes.push(code),
    };
    const settings = { ...DEFAULT_SETTINGS, reconnectMs: 5, firstRetryMs: 30_000 };
    const connection = new Connection({ ...hfp, url: gate.url }, settings, listener);
    onTestFinished(() => connection.close());
    connection.listenTo(hfp.topics);
    await expect.poll(() => codes.length, PATIENTLY).toBeGreaterThan(20);
    gate.open();
    await expect.poll(() => codes, PATIENTLY).toContain('unauthorized');
    await sleep(100);
    expect(codes.filter((code) => code === 'unauthorized')).toHaveLength(1);
  });

  it('holds messages for the first timetable, across a restart', async () => {
    const { mqtt, hfp, subscribed } = await setUp();
    const gtfs = { location: '/timetable.zip', headers: {} };
    const runtime = await runtimes.open({ config: testConfig([testNetwork({ feeds: [hfp], gtfs })]) });
    const first = await runtime.start(subscriberWith(QUICK));
    await subscribed();
    await mqtt.publish(fleet(5));
    await expect
      .poll(async () => (await readSourceStatus(runtime.broker, REF)).heldBodies, PATIENTLY)
      .toBeGreaterThan(0);
    await first.stop();
    expect(await inbox(runtime)).toEqual([]);
    await runtime.timetables.adopt('city', await timetableFrom({ calls: { t1: 'A 08:00, B 08:10' } }));
    await runtime.start(subscriberWith(QUICK));
    await expect.poll(() => vehiclesInInbox(runtime), PATIENTLY).toEqual(ids(5));
  });

  it('subscribes again after the broker drops it', async () => {
    const { mqtt, runtime, subscribed, untilHeard, status } = await setUp();
    await runtime.start(subscriberWith(QUICK));
    await subscribed();
    mqtt.dropClients();
    await expect.poll(status, PATIENTLY).toMatchObject({ failures: 0, lastError: { code: 'connection-lost' } });
    await subscribed();
    await mqtt.publish(fleet(2));
    await untilHeard(2);
    expect(await readGaps(runtime.broker, REF)).toMatchObject([{ code: 'connection-lost' }]);
  });

  it('leaves a gap from the last message that it had room for to the next', async () => {
    const time = { nowMs: Date.now() };
    const { mqtt, runtime, subscribed, status, untilHeard } = await setUp({}, {}, { clock: () => time.nowMs });
    const setBacklog = (bytes: number) =>
      runtime.broker.redis.hset(runtime.broker.keys('city').offsets, OFFSET.waitingBytes('rows'), bytes);
    await setBacklog(2 ** 30);
    const messages = fleet(2);
    const size = 60 + at(messages, 0).topic.length + at(messages, 0).body.length;
    await runtime.start(subscriberWith({ ...QUICK, maxBufferBytes: size }));
    await subscribed();
    await mqtt.publish(messages);
    await expect.poll(status, PATIENTLY).toMatchObject({ polls: { 'dropped-messages': 1 } });
    await setBacklog(0);
    await untilHeard(1);
    const sinceMs = time.nowMs;
    time.nowMs += 10_000;
    await mqtt.publish(messages.slice(1));
    await untilHeard(2);
    expect(await readGaps(runtime.broker, REF)).toMatchObject([
      { code: 'dropped-messages', sinceMs, untilMs: time.nowMs },
    ]);
  });

  it('connects afresh when the broker goes silent, and tells the differ that time passes', async () => {
    const { mqtt, runtime } = await setUp();
    let subscriptions = 0;
    mqtt.aedes.on('subscribe', () => subscriptions++);
    await runtime.start(subscriberWith({ ...QUICK, firstSilenceMs: 100, tickEveryMs: 50 }));
    await expect.poll(() => subscriptions, PATIENTLY).toBeGreaterThan(1);
    await expect
      .poll(() => inbox(runtime), PATIENTLY)
      .toContainEqual({ reports: [], errors: [], skipped: 0, until: expect.any(Number) });
  });

  it('says so when a subscription is refused', async () => {
    const { mqtt, runtime, status } = await setUp();
    mqtt.aedes.authorizeSubscribe = (_client, _subscription, done) => done(null, null);
    await runtime.start(subscriberWith(QUICK));
    await expect.poll(status, PATIENTLY).toMatchObject({ lastError: { code: 'subscription-refused' } });
  });

  const certificate = makeCertificate('broker', { address: '127.0.0.1' });
  it.each([
    ['unauthorized', 'mqtt', { login: { username: 'analyst', password: 'another' } }],
    ['bad-certificate', 'mqtts', { certificate }],
    ['bad-certificate', 'wss', { certificate }],
    ['connection-refused', 'mqtt', null],
    ['connection-refused', 'ws', null],
  ] as const)('reports %s over %s, and no password', async (code, scheme, broker) => {
    const { mqtt, runtime, status } = await setUp(
      { username: 'analyst', password: 'open-sesame' },
      { scheme, ...broker },
    );
    if (!broker) await mqtt.close();
    await runtime.start(subscriberWith(QUICK));
    await expect.poll(async () => (await status()).failures, PATIENTLY).toBeGreaterThan(1);
    expect(await status()).toMatchObject({ lastError: { code, advice: expect.any(String) } });
    expect(JSON.stringify(await status())).not.toContain('open-sesame');
  });

  it('spreads topics over replicas, and hands them back when one stops', async () => {
    const { runtime, subscribed } = await setUp({ topics: [BUSES, TRAMS] });
    await runtime.start(subscriberWith(QUICK));
    await subscribed([[BUSES, TRAMS]]);
    const second = await runtime.start(subscriberWith(QUICK));
    await subscribed([[BUSES], [TRAMS]]);
    await second.stop();
    await subscribed([[BUSES, TRAMS]]);
  });

  it('keeps what it hears while Redis is away', async () => {
    const { mqtt, runtime, subscribed, untilHeard } = await setUp();
    const gate = await startTcpGate(runtime.options.redisUrl);
    onTestFinished(gate.close);
    await (await runtimes.open({ ...runtime.options, redisUrl: gate.url })).start(subscriberWith(QUICK));
    await subscribed();
    const messages = fleet(200);
    await mqtt.publish(messages.slice(0, 100));
    gate.cut();
    await mqtt.publish(messages.slice(100));
    gate.open();
    await untilHeard(200);
  });

  it('pauses at a backlog, counts what its buffer cannot hold, and flushes the rest when stopped', async () => {
    const { mqtt, runtime, subscribed, status } = await setUp();
    await runtime.broker.redis.hset(runtime.broker.keys('city').offsets, OFFSET.waitingBytes('rows'), 2 ** 30);
    const messages = fleet(10);
    const size = 60 + (messages[0]?.topic.length ?? 0) + (messages[0]?.body.length ?? 0);
    const subscriber = await runtime.start(subscriberWith({ ...QUICK, maxBufferBytes: 4 * size }));
    await subscribed();
    await mqtt.publish(messages);
    await expect.poll(status, PATIENTLY).toMatchObject({ paused: true, polls: { 'dropped-messages': 6 } });
    expect(await vehiclesInInbox(runtime)).toEqual([]);
    await subscriber.stop();
    expect(await vehiclesInInbox(runtime)).toEqual(ids(4));
  });

  it('hears what has gathered in its socket before it disconnects', async () => {
    const { mqtt, hfp } = await setUp();
    const listener = { onMessage: vi.fn(), onSubscribed: vi.fn(), onFailure() {}, onSilence() {} };
    const connection = new Connection(hfp, { ...DEFAULT_SETTINGS, gatherMs: 3_600_000 }, listener);
    connection.listenTo([BUSES]);
    await expect.poll(() => listener.onSubscribed, PATIENTLY).toHaveBeenCalled();
    await mqtt.publish(fleet(20));
    await expect.poll(() => listener.onMessage, PATIENTLY).toHaveBeenCalledOnce();
    await mqtt.publish(fleet(20));
    await connection.close();
    expect(listener.onMessage).toHaveBeenCalledTimes(40);
  });

  it('works on Redis Cluster', async () => {
    const cluster = await startRedisCluster();
    onTestFinished(cluster.stop);
    const { mqtt, runtime, subscribed, untilHeard } = await setUp({}, {}, { redisUrl: cluster.url });
    await runtime.start(subscriberWith(QUICK));
    await subscribed();
    await mqtt.publish(fleet(5));
    await untilHeard(5);
  });
});

describe("a topic's lease", () => {
  async function twoReplicas() {
    const { broker } = await runtimes.open();
    const [first, second] = [
      new TopicShare(broker, REF, [BUSES], 60_000),
      new TopicShare(broker, REF, [BUSES], 60_000),
    ];
    for (const _round of range(20)) expect([await first.renew(), await second.renew()]).toEqual([[BUSES], []]);
    const key = broker.keys('city').named('feed:hfp:topic-leases');
    const age = (rounds: number) => broker.redis.hincrby(key, `until:${BUSES}`, -rounds * 60_000);
    return { first, second, age };
  }

  it('has one holder, and passes on eight rounds after its last renewal', async () => {
    const { first, second, age } = await twoReplicas();
    await age(7);
    expect(await second.renew()).toEqual([]);
    await age(1);
    expect([await second.renew(), await first.renew()]).toEqual([[BUSES], []]);
  });

  it.each([
    { behaviour: 'stays with its holder after an outage of Redis, though another is back first', rounds: 8 },
    { behaviour: 'passes on after an outage if its holder does not come back', rounds: 9 },
  ])('$behaviour', async ({ rounds }) => {
    const { first, second, age } = await twoReplicas();
    await age(20);
    const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 20 * 60_000);
    onTestFinished(() => later.mockRestore());
    for (const round of range(rounds)) expect(await second.renew()).toEqual(round < 8 ? [] : [BUSES]);
    expect(await first.renew()).toEqual(rounds > 8 ? [] : [BUSES]);
  });
});

describe('a batch', () => {
  it('is appended once when the reply to it was lost, and again works after Redis was emptied', async () => {
    const runtime = await runtimes.open();
    const { broker } = runtime;
    const buffer = new MessageBuffer(2 ** 20);
    const sender = new Sender(runtime, REF, new HfpReader('UTC'), buffer, new Status(runtime, REF));
    const hear = ({ topic, body }: ReturnType<typeof hfpMessage>) => buffer.add(Date.now(), topic, Buffer.from(body));
    const messages = fleet(2);
    hear(at(messages, 0));
    // The nudge follows the commit, so this fails a batch that is stored already.
    vi.spyOn(broker, 'nudge').mockRejectedValueOnce(new Error('No reply'));
    await expect(sender.send()).rejects.toThrow('No reply');
    await sender.send();
    await broker.redis.del(await broker.redis.keys(broker.keys('city').named('feed:hfp:appended:*')));
    hear(at(messages, 1));
    await sender.send();
    expect(await vehiclesInInbox(runtime)).toEqual(ids(2));
    expect((await readSourceStatus(broker, REF)).polls).toEqual({ accepted: 2 });
  });

  it("that another replica's tick has overtaken is replayed after that tick too", async () => {
    const time = { nowMs: Date.now() };
    const runtime = await runtimes.open({ clock: () => time.nowMs });
    const senderOf = (buffer: MessageBuffer) =>
      new Sender(runtime, REF, new HfpReader('UTC'), buffer, new Status(runtime, REF));
    const buffer = new MessageBuffer(2 ** 20);
    const [frozen, successor] = [senderOf(buffer), senderOf(new MessageBuffer(0))];
    for (const { topic, body } of fleet(1)) buffer.add(time.nowMs, topic, Buffer.from(body));
    time.nowMs += 11_000;
    await successor.tick();
    await frozen.send();

    const read = HFP.archiveReader('UTC');
    const replayed = (await peekArchive(runtime.broker, 'city')).map(({ entry }) => read(entry, []).message.batch);
    expect(replayed).toHaveLength(2);
    expect(replayed.map((batch) => ({ ...batch, reports: [...batch.reports] }))).toEqual(await inbox(runtime));
  });
});
