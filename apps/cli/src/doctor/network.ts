import type { HttpFeed, MqttFeed, NetworkConfig } from '@linepulse/config';
import { openTimetable } from '@linepulse/fetcher';
import { blamingTimetable } from '@linepulse/formats/gtfs-realtime';
import { type FeedFacts, followFlow, judgeHealth, newFeedFacts, newHealthFacts, planStatus } from '@linepulse/pipeline';
import { areasOf } from '@linepulse/statistics/positions';
import { hearOnce } from '@linepulse/subscriber';
import type { Logger } from '@linepulse/telemetry';
import type { Timetable } from '@linepulse/timetable';
import { openSnapshot } from '../inspect/inspection.ts';
import type { Inspection } from '../inspect/summary.ts';
import { counted } from '../words.ts';
import { type Check, note, notesOf, ok, type Verdict, verdictOf } from './verdict.ts';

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
    const size = `${counted(timetable.lines.size, 'line')} and ${counted(timetable.tripCount, 'trip')}`;
    return [ok(`It has ${size}.`), ...notesOf(timetable.findings)];
  });
  if (areas) {
    await check(`Areas of ${id}`, () => {
      areasOf(network);
      return [ok(`${areas} can be read.`)];
    });
  }
  const polled: FeedFacts[] = [];
  for (const feed of feeds) {
    if (feed.kind === 'mqtt') await check(`Feed ${id}/${feed.id}`, () => heard(feed));
    if (feed.kind !== 'http') continue;
    await check(`Feed ${id}/${feed.id}`, async () => {
      const inspectWith = await openSnapshot({ location: feed.url, headers: feed.headers });
      const inspection = await inspectWith(timetables);
      polled.push(factsOf(feed, inspection, timetables));
      const { description, findings } = inspection;
      return [ok(`It gives ${description}.`), ...notesOf(gtfs ? blamingTimetable(findings) : findings)];
    });
  }
  await check(`Data of ${id}`, () => {
    const timetable = { error: null, inForce: timetables[0] ?? null };
    const { problems } = judgeHealth({ ...newHealthFacts(network, Date.now()), feeds: polled, timetable });
    return problems.map((problem) => verdictOf(problem, problem.state !== null, null));
  });
}

/** There is no second poll to wait for, so the feed is judged as if it had always been like this. */
function factsOf(feed: HttpFeed, inspection: Inspection, timetables: Timetable[]): FeedFacts {
  const { snapshot, findings, content } = inspection;
  const nowMs = Date.now();
  const flow = { ...followFlow(null, inspection, nowMs), startedAtMs: 0 };
  const source = {
    ...planStatus(timetables, nowMs),
    acceptedAtMs: nowMs,
    snapshotTime: snapshot.time,
    findings,
    content,
    flow,
  };
  return { ...newFeedFacts(feed), source, hasHeld: snapshot.alerts.length > 0 ? ['alert'] : [] };
}

async function heard(feed: MqttFeed): Promise<Verdict[]> {
  if (await hearOnce(feed, MQTT_WAIT_SECONDS)) return [ok('The broker sends messages.')];
  return [
    note(
      `The broker answers, but sent nothing in ${MQTT_WAIT_SECONDS} s.\nCheck the topics, unless service has ended for the night.`,
    ),
  ];
}
