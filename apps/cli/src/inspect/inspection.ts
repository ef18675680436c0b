import type { Source } from '@linepulse/config';
import { diffSnapshot, newDifferState } from '@linepulse/diff';
import {
  clockFindings,
  type Feed,
  judgeSnapshot,
  NEW_FEED_CLOCK,
  openFeed,
  readSnapshot,
  type SnapshotReading,
} from '@linepulse/formats/gtfs-realtime';
import { MINUTE, toSeconds } from '@linepulse/model';
import type { Timetable } from '@linepulse/timetable';
import { receiptTimeMs, timeInName } from '../recordings/file-time.ts';
import { isHfpFile } from '../recordings/hfp-file.ts';
import { counted, duration } from '../words.ts';
import { inspectHfp } from './hfp.ts';
import { readSource } from './sources.ts';
import type { Inspection } from './summary.ts';

const STALE_SECONDS = 5 * MINUTE;

/** Reads and checks a source. The rest of the work waits for the timetable. */
export async function openSnapshot(
  source: Source,
): Promise<(timetables: Timetable[]) => Inspection | Promise<Inspection>> {
  if (isHfpFile(source.location)) return (timetables) => inspectHfp(source.location, timetables);
  const { bytes, modifiedAtMs } = await readSource(source);
  const feed = openFeed(bytes);
  const { time, timeOrigin, findings } =
    modifiedAtMs === null ? timeOfPoll(feed, Date.now()) : timeOfFile(feed, source.location, modifiedAtMs);
  const format = feed.format === 'json' ? 'JSON' : feed.format;
  const description = `GTFS-Realtime in ${format}, ${counted(feed.entityCount, 'entity', 'entities')}`;
  return (timetables) => {
    const reading = withPositions(readSnapshot(feed, time, timetables), timetables);
    return { ...reading, findings: [...findings, ...reading.findings], description, timeOrigin };
  };
}

/** One snapshot cannot show whether a lead is steady, so it is taken to be, as the next poll would find. */
function judgeAlone({ headerTime, digest }: Feed, receivedAtMs: number) {
  const poll = { headerTime, digest, receivedAtMs };
  const { lead } = judgeSnapshot(NEW_FEED_CLOCK, poll).clock;
  const { time, clock } = judgeSnapshot({ ...NEW_FEED_CLOCK, lead: lead && { ...lead, isBelieved: true } }, poll);
  return { time, findings: clockFindings(clock) };
}

/** Adds what the differ would make of the vehicles: the delays that they give, and the trips that they are on. */
function withPositions(reading: SnapshotReading, timetables: Timetable[]): SnapshotReading {
  const { snapshot } = reading;
  if (snapshot.vehicles.length === 0) return reading;
  const diff = diffSnapshot(newDifferState(), snapshot, { heartbeatSeconds: 0, evictAfterPolls: 1, timetables });
  const { changes } = diff.publication;
  const trips = changes.flatMap(({ entity, value }) =>
    entity === 'trip' ? { ...value, vehicleId: null, calls: [] } : [],
  );
  const vehicles = changes.flatMap(({ entity, value }) => (entity === 'vehicle' ? value : []));
  const running = trips.filter(({ status }) => status === 'running');
  const unlisted = trips.length - snapshot.trips.length;
  const counts = {
    ...reading.counts,
    matchable: reading.counts.matchable + unlisted,
    matched: reading.counts.matched + unlisted,
    running: running.length,
    runningWithoutDelay: running.filter(({ delay }) => delay === null).length,
  };
  const findings = [...reading.findings, ...diff.findings];
  return { ...reading, snapshot: { ...snapshot, trips, vehicles }, counts, findings };
}

function timeOfFile(feed: Feed, path: string, modifiedAtMs: number) {
  const { time, findings } = judgeAlone(feed, receiptTimeMs(path, modifiedAtMs, feed.headerTime));
  const standIn = timeInName(path) ? "from the file's name" : 'when the file was last modified';
  return { time, timeOrigin: time === feed.headerTime ? 'from the header' : standIn, findings };
}

function timeOfPoll(feed: Feed, receivedAtMs: number) {
  const { time, findings } = judgeAlone(feed, receivedAtMs);
  if (time !== feed.headerTime) return { time, timeOrigin: 'when it came', findings };
  const ageSeconds = Math.max(0, toSeconds(receivedAtMs) - time);
  const message = `The snapshot is ${duration(ageSeconds)} old. Check that its producer is running, and its clock.`;
  if (ageSeconds > STALE_SECONDS) findings.push({ code: 'stale-feed', message, count: 1, example: null });
  return { time, timeOrigin: `from the header, ${duration(ageSeconds)} ago`, findings };
}
