import type { Source } from '@linepulse/config';
import {
  clockFindings,
  type Feed,
  judgeSnapshot,
  NEW_FEED_CLOCK,
  openFeed,
  readSnapshot,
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
    const reading = readSnapshot(feed, time, timetables);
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
