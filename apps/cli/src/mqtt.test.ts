import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAggregator } from '@linepulse/aggregator';
import { range } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { type Change, toSeconds } from '@linepulse/model';
import { type Runtime, readChanges } from '@linepulse/pipeline';
import { createCity } from '@linepulse/simulator';
import { startSubscriber } from '@linepulse/subscriber';
import { makeCertificate } from '@linepulse/tools/testing/certificates';
import { runLinepulse, startLinepulse } from '@linepulse/tools/testing/cli';
import { parseJsonLines } from '@linepulse/tools/testing/corpus';
import { hfpMessage } from '@linepulse/tools/testing/hfp';
import { type MqttBrokerOptions, startMqttBroker } from '@linepulse/tools/testing/mqtt-broker';
import { PATIENTLY } from '@linepulse/tools/testing/pipeline';
import { publishCity } from '@linepulse/tools/testing/publish-city';
import { scratchFolder, testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { expect, it, onTestFinished } from 'vitest';

const runtimes = useRuntimes();

async function brokerFor(options?: MqttBrokerOptions) {
  const mqtt = await startMqttBroker(options);
  onTestFinished(mqtt.close);
  return { ...mqtt, subscribed: () => expect.poll(() => mqtt.subscriptions().length, PATIENTLY).toBe(1) };
}

async function pipeline(clock = Date.now) {
  const mqtt = await brokerFor();
  const feed = { kind: 'mqtt' as const, id: 'hfp', url: mqtt.url, topics: ['/hfp/#'], username: null, password: null };
  const config = testConfig([testNetwork({ feeds: [feed], timeZone: 'Europe/Amsterdam' })]);
  const runtime = await runtimes.open({ config, clock });
  await runtime.start(startSubscriber, startDiffer, startAggregator);
  await mqtt.subscribed();
  return { mqtt, runtime };
}

async function changesOf(runtime: Runtime, after: string | null = null): Promise<Change[]> {
  const entries = await readChanges(runtime.broker, 'city', after);
  const last = entries.at(-1);
  return last ? [...entries.flatMap(({ changes }) => changes), ...(await changesOf(runtime, last.id))] : [];
}

it('brings a simulated city through a broker to vehicles and running trips', async () => {
  let nowMs = Date.UTC(2026, 2, 10, 7, 0, 14);
  const clock = () => nowMs;
  const { mqtt, runtime } = await pipeline(clock);
  const publisher = await publishCity({ city: createCity({ lines: 3 }), url: mqtt.url, clock, log: runtime.log });
  onTestFinished(publisher.stop);
  const seen = async () =>
    (await changesOf(runtime)).map((change) => (change.entity === 'trip' ? change.value.status : change.entity));
  await expect.poll(seen, PATIENTLY).toContain('vehicle');
  expect(await seen()).not.toContain('running');
  nowMs += 6_000;
  await expect.poll(seen, PATIENTLY).toContain('running');
});

it('serves a feed over TLS with `up`, and archives what it heard up to SIGTERM', async () => {
  const certificate = makeCertificate('broker', { address: '127.0.0.1' });
  const mqtt = await brokerFor({
    scheme: 'mqtts',
    certificate,
    login: { username: 'analyst', password: 'open-sesame' },
  });
  const folder = scratchFolder();
  const [pem, dataDir] = [join(folder, 'broker.pem'), join(folder, 'data')];
  writeFileSync(pem, certificate.cert);
  const feed = mqtt.url.replace('//', '//analyst:open-sesame@');
  const up = startLinepulse(['up', '--feed', feed, '--port', '0', '--data-dir', dataDir], {
    env: { NODE_EXTRA_CA_CERTS: pem },
  });
  onTestFinished(async () => void (await up.stop()));
  const [origin] = await up.prints(/http:\/\/127\.0\.0\.1:\d+/);
  const get = async (path: string) => (await fetch(`${origin}/api/v1/networks/default/${path}`)).json();
  await mqtt.subscribed();

  const now = toSeconds(Date.now());
  await mqtt.publish(range(3).flatMap((step) => range(2).map(() => hfpMessage(now + step, { fields: { dl: -95 } }))));
  await expect.poll(() => get('vehicles'), PATIENTLY).toMatchObject({ data: [{ id: '0018/00423', delay: 95 }] });
  expect(await get('feeds')).toMatchObject({ data: [{ state: 'ok' }] });
  const { code, stdout, stderr } = await up.stop();
  expect([code, (stdout + stderr).includes('open-sesame')]).toEqual([0, false]);

  const replayed = await runLinepulse(['replay', '--data-dir', dataDir, '--print', 'changes']);
  expect(parseJsonLines(replayed.stdout).filter(({ entity }) => entity === 'vehicle')).toHaveLength(3);
}, 120_000);
