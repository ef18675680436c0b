import type { Source } from '@linepulse/config';
import { type Feed, judgeSnapshot, NEW_FEED_CLOCK, openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { type Finding, isoTime, MINUTE, toSeconds } from '@linepulse/model';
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
  const content = `GTFS-Realtime in ${format}, ${counted(feed.entityCount, 'entity', 'entities')}`;
  return (timetables) => {
    const reading = readSnapshot(feed, time, timetables);
    return { ...reading, findings: [...findings, ...reading.findings], content, timeOrigin };
  };
}

const snapshotTime = ({ headerTime, digest }: Feed, receivedAtMs: number): number =>
  judgeSnapshot(NEW_FEED_CLOCK, { headerTime, digest, receivedAtMs }).time;

function timeOfFile(feed: Feed, path: string, modifiedAtMs: number) {
  const time = snapshotTime(feed, receiptTimeMs(path, modifiedAtMs, feed.headerTime));
  const standIn = timeInName(path) ? "from the file's name" : 'when the file was last modified';
  const timeOrigin = time === feed.headerTime ? 'from the header' : standIn;
  return { time, timeOrigin, findings: headerAheadFindings(feed, time) };
}

function timeOfPoll(feed: Feed, receivedAtMs: number) {
  const time = snapshotTime(feed, receivedAtMs);
  if (time !== feed.headerTime) return { time, timeOrigin: 'when it came', findings: headerAheadFindings(feed, time) };
  const ageSeconds = Math.max(0, toSeconds(receivedAtMs) - time);
  const message = `The snapshot is ${duration(ageSeconds)} old. Check that its producer is running, and its clock.`;
  const findings = ageSeconds > STALE_SECONDS ? [{ code: 'stale-feed', message, count: 1, example: null }] : [];
  return { time, timeOrigin: `from the header, ${duration(ageSeconds)} ago`, findings };
}

function headerAheadFindings({ headerTime }: Feed, time: number): Finding[] {
  if (headerTime === null || headerTime === time) return [];
  const message = 'The header timestamp lies in the future and is ignored. Check the clock, and that it is in UTC.';
  return [{ code: 'header-ahead', message, count: 1, example: isoTime(headerTime) }];
}
