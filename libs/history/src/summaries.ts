import { createHash } from 'node:crypto';
import { DAY, HOUR, MINUTE, serviceDayStart } from '@linepulse/model';
import { clipped, History, type HistoryNetwork, type HistorySource, type StoredDay } from './history.ts';
import { linesOn, loadLineDay } from './line-days.ts';
import { plannedArrival, type ServiceDay } from './measuring/day-trip.ts';
import { coursesOf } from './measuring/line-day.ts';
import type { Scorecard } from './measuring/scorecard.ts';
import { scorecardOf } from './measuring/verdicts.ts';
import { beginSummary, type DaySummary, extendSummary, loadSummaries } from './stored-summaries.ts';

/** Raise it when the verdicts or their packing change, and every summary is made again. */
const FORMAT = 2;
const LINES_PER_STEP = 10;
/** A day that is still being written would only have to be summarised again. */
const QUIET_SECONDS = 15 * MINUTE;

function basisOf({ revision, timetable, timeZone, feeds }: StoredDay, endsAt: number): string {
  // A feed that was added later has nothing to say of this day.
  const watches = feeds
    .map(({ stretches, lineHashes }) => ({ stretches: clipped(stretches, 0, endsAt), lineCount: lineHashes.size }))
    .filter(({ stretches, lineCount }) => stretches.length + lineCount > 0);
  return createHash('sha256')
    .update(JSON.stringify([FORMAT, revision, timetable?.id, timeZone, watches]))
    .digest('base64');
}

const isCurrent = (day: StoredDay, summary: DaySummary) => summary.basis === basisOf(day, summary.endsAt);

/** A day's summary, if it is whole and nothing that it was made from has changed. */
export function soundSummary(day: StoredDay, summaries: Map<string, DaySummary>): DaySummary | null {
  const summary = summaries.get(day.date);
  return summary?.isComplete && isCurrent(day, summary) ? summary : null;
}

/** An hour after the last planned arrival, to allow for delays. */
function endOf({ date, timeZone, timetable }: ServiceDay): number {
  const courses = timetable ? [...timetable.lines.keys()].flatMap((line) => coursesOf(timetable, date, line)) : [];
  const arrivals = courses.map((course) => plannedArrival(course, course.trip.arrivals.length - 1));
  return arrivals.reduce((a, b) => Math.max(a, b), serviceDayStart(date, timeZone) + DAY) + HOUR;
}

/** Says whether there was anything to do. */
async function advance(history: History, stored: StoredDay, summary: DaySummary | undefined): Promise<boolean> {
  const { source, network, now } = history;
  const day = await history.serviceDay(stored);
  if (!summary || !isCurrent(stored, summary)) {
    const endsAt = endOf(day);
    if (endsAt > now) return false;
    await beginSummary(source.db, network, { date: day.date, basis: basisOf(stored, endsAt), endsAt });
    return true;
  }
  const left = (await linesOn(history, day)).slice(summary.linesDone);
  const scorecards: Scorecard[] = [];
  for (const line of left.slice(0, LINES_PER_STEP))
    scorecards.push(scorecardOf(await loadLineDay(history, stored, line), now));
  await extendSummary(source.db, summary, scorecards, left.length <= LINES_PER_STEP);
  return true;
}

/** Takes one bounded step on the latest finished day without a sound summary, and says whether there was one. */
export async function summariseSome(source: HistorySource, network: HistoryNetwork): Promise<boolean> {
  const history = await History.open(source, network);
  const summaries = await loadSummaries(source.db, network.id);
  for (const day of (await history.days({ fromDate: '19700101', toDate: '29991231' })).reverse()) {
    const isQuiet = day.writtenAt.getTime() / 1000 + QUIET_SECONDS <= history.now;
    const mayBeOver = serviceDayStart(day.date, day.timeZone) + DAY < history.now;
    if (isQuiet && mayBeOver && !soundSummary(day, summaries) && (await advance(history, day, summaries.get(day.date))))
      return true;
  }
  return false;
}
