import type { HttpFeed, MqttFeed, NetworkConfig } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { areasOf } from '@linepulse/statistics/positions';
import { hearOnce } from '@linepulse/subscriber';
import type { Logger } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import { openSnapshot } from '../inspect/inspection.ts';
import { counted } from '../words.ts';
import { type Check, note, notesOf, ok, type Verdict } from './verdict.ts';

const MQTT_WAIT_SECONDS = 10;

/** Asks each publisher once, one after another, as the workers would. */
export async function checkNetwork(check: Check, network: NetworkConfig, log: Logger): Promise<void> {
  const { id, gtfs, areas, feeds } = network;
  const timetables: Timetable[] = [];
  await check(`Timetable of ${id}`, async () => {
    if (!gtfs)
      return [note('There is none, so there are no names, routes or punctuality.\nAdd `gtfs:` to the network.')];
    const timetable = await openTimetable(gtfs, log);
    timetables.push(timetable);
    const size = `${counted(timetable.lines.size, 'line', 'lines')} and ${counted(timetable.tripCount, 'trip', 'trips')}`;
    return [ok(`It has ${size}.`), ...notesOf(timetable.findings)];
  });
  if (areas) {
    await check(`Areas of ${id}`, () => {
      areasOf(network);
      return [ok(`${areas} can be read.`)];
    });
  }
  for (const feed of feeds) {
    if (feed.kind === 'http') await check(`Feed ${id}/${feed.id}`, () => polled(feed, timetables));
    if (feed.kind === 'mqtt') await check(`Feed ${id}/${feed.id}`, () => heard(feed));
  }
}

async function polled({ url, headers }: HttpFeed, timetables: Timetable[]): Promise<Verdict[]> {
  const inspectWith = await openSnapshot({ location: url, headers });
  const { content, findings } = await inspectWith(timetables);
  return [ok(`It gives ${content}.`), ...notesOf(findings)];
}

async function heard(feed: MqttFeed): Promise<Verdict[]> {
  if (await hearOnce(feed, MQTT_WAIT_SECONDS)) return [ok('The broker sends messages.')];
  return [
    note(
      `The broker answers, but sent nothing in ${MQTT_WAIT_SECONDS} s.\nCheck the topics, unless service has ended for the night.`,
    ),
  ];
}
