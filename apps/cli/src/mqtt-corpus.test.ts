import { readdirSync, readFileSync } from 'node:fs';
import { startAggregator } from '@linepulse/aggregator';
import { at, getOrCreate } from '@linepulse/base';
import { startDiffer } from '@linepulse/differ';
import { type RawMessage, readHfpLines } from '@linepulse/formats/hfp';
import { readDifferStatus } from '@linepulse/pipeline';
import { subscriberWith } from '@linepulse/subscriber';
import { serveApi } from '@linepulse/tools/testing/api';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { startMqttBroker } from '@linepulse/tools/testing/mqtt-broker';
import { PATIENTLY, untilDrained } from '@linepulse/tools/testing/pipeline';
import { testConfig, testNetwork, useRuntimes } from '@linepulse/tools/testing/runtime';
import { StreamClient } from '@linepulse/tools/testing/stream-client';
import { latLngToCell } from 'h3-js';
import { describe, expect, it, onTestFinished } from 'vitest';

interface Report {
  id: string;
  time: number;
  lat: number | null;
  lon: number | null;
  delay: number | null;
}
type Place = Pick<Report, 'lat' | 'lon'>;
type Row = Omit<Report, 'time'> & { time: string; vehicle: string };
type Area = { id: string; name: string | null; speed: number | null; delay: number | null };

const BUS = '0012/01124';
const ON_BUS_ROUTE = { lat: 60.3445, lon: 25.0624 };
const CENTRAL_STATION = { lat: 60.1705, lon: 24.9405 };

async function corpusMessages(): Promise<RawMessage[]> {
  const messages: RawMessage[] = [];
  for (const name of readdirSync(corpusPath('hfp'))) {
    for await (const some of readHfpLines([readFileSync(corpusPath('hfp', name), 'utf8')])) messages.push(...some);
  }
  return messages.sort((one, other) => one.receivedAtMs - other.receivedAtMs);
}

/** Each vehicle's positions, one a second, read without the product's help. */
function reportsIn(messages: RawMessage[]) {
  const byVehicle = new Map<string, (Report & { speed: number })[]>();
  for (const { topic, body } of messages) {
    const { VP } = JSON.parse(body);
    if (!VP || !topic.includes('/journey/ongoing/')) continue;
    const id = /\d{4}\/\d{5}/.exec(topic)?.[0] ?? '';
    const reports = getOrCreate(byVehicle, id, () => []);
    if (VP.tsi <= (reports.at(-1)?.time ?? 0)) continue;
    const delay = VP.dl === null || VP.dl > 1_800 || VP.dl < -21_600 ? null : 0 - VP.dl;
    reports.push({ id, time: VP.tsi, lat: VP.lat, lon: VP.long, delay, speed: VP.spd });
  }
  return byVehicle;
}

const hexagonOf = ({ lat, lon }: Place) => latLngToCell(lat ?? 0, lon ?? 0, 8);

const spelled = (reports: Report[]) =>
  reports.map(({ id, time, lat, lon, delay }) => [id, time, lat?.toFixed(6), lon?.toFixed(6), delay].join()).sort();
const spelledRows = (rows: Row[]) =>
  spelled(rows.map((row) => ({ ...row, id: row.vehicle ?? row.id, time: Date.parse(row.time) / 1000 })));

describe.skipIf(corpusIsAbsent)('real HFP through a broker, years after it was sent', () => {
  const runtimes = useRuntimes();

  it('is in every live view and in the database, once, with late as positive', { timeout: 300_000 }, async () => {
    const messages = await corpusMessages();
    const byVehicle = reportsIn(messages);
    const reports = [...byVehicle.values()].flat();
    const located = reports.filter(({ lat }) => lat !== null);

    const mqtt = await startMqttBroker();
    onTestFinished(mqtt.close);
    const feed = {
      kind: 'mqtt' as const,
      id: 'hfp',
      url: mqtt.url,
      topics: ['/hfp/#'],
      username: null,
      password: null,
    };
    const config = testConfig([
      testNetwork({ feeds: [feed] }),
      testNetwork({ id: 'districts', feeds: [feed], areas: corpusPath('areas', 'helsinki.geojson') }),
    ]);
    let nowMs = Date.now();
    const runtime = await runtimes.open({ config, clock: () => nowMs });
    await runtime.start(subscriberWith({ tickEveryMs: 200 }), startDiffer, startAggregator);
    const api = await serveApi(runtime);
    const client = new StreamClient('entity=vehicle').connect(api.url);
    await client.told(1);
    await expect.poll(() => mqtt.subscriptions().length, PATIENTLY).toBe(2);

    await mqtt.publish(messages);
    for (const network of ['city', 'districts']) {
      const outcomeCount = async () =>
        (await readDifferStatus(runtime.broker, { network, feed: 'hfp' })).outcomes
          .filter(({ entity }) => entity === 'vehicle')
          .reduce((sum, { count }) => sum + count, 0);
      await expect.poll(outcomeCount, PATIENTLY).toBe(messages.length);
    }

    await client.told(1 + reports.length);
    expect(spelledRows(client.messages.slice(1).map(({ value }) => value as Row))).toEqual(spelled(reports));
    const latest = [...byVehicle.values()].map((each) => at(each, each.length - 1));
    expect(spelledRows(await api.list('vehicles?limit=5000'))).toEqual(spelled(latest));

    // The clock stands still, so the positions would gather for ever.
    await untilDrained(runtime);
    const count = () => runtime.db.query("SELECT count(*)::int FROM positions WHERE network = 'city'");
    await expect.poll(count, PATIENTLY).toEqual([{ count: located.length }]);
    expect(spelledRows(await api.list('positions?from=2018-01-01&limit=50000'))).toEqual(spelled(located));

    const trail = await api.list<Row>(`vehicles/${encodeURIComponent(BUS)}/trail`);
    const newest = located.filter(({ id }) => id === BUS).slice(-180);
    expect(spelledRows(trail.slice(-180))).toEqual(spelled(newest));

    // Areas are brought up to date at snapshots.
    nowMs += 45_000;
    const areasOf = (network: string) => api.list<Area>(`/api/v1/networks/${network}/areas?limit=5000`);
    const hexagon = async (place: Place) => (await areasOf('city')).find(({ id }) => id === hexagonOf(place));
    const district = (name: string) => async () => (await areasOf('districts')).find((area) => area.name === name);
    const isLateAndSlow = (area?: Area) =>
      Number(area?.delay) > 0 && Number(area?.speed) > 1 && Number(area?.speed) < 6;
    await expect.poll(() => hexagon(CENTRAL_STATION), PATIENTLY).toSatisfy(isLateAndSlow);
    await expect.poll(district('Kluuvi'), PATIENTLY).toSatisfy(isLateAndSlow);

    // One bus drives through a hexagon of its own, early. Its speedometer is a second opinion.
    const there = located.filter((report) => hexagonOf(report) === hexagonOf(ON_BUS_ROUTE));
    const meanOf = (field: 'speed' | 'delay') => there.reduce((sum, one) => sum + Number(one[field]), 0) / there.length;
    await expect
      .poll(() => hexagon(ON_BUS_ROUTE), PATIENTLY)
      .toMatchObject({ speed: expect.closeTo(meanOf('speed'), 0), delay: expect.closeTo(meanOf('delay'), -1) });
  });
});
