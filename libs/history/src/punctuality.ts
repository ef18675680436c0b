import { at, getOrCreate } from '@linepulse/base';
import { DAY, serviceDayStart } from '@linepulse/model';
import { coversDay } from '@linepulse/timetable';
import type { History, StoredDay } from './history.ts';
import { Labels } from './labels.ts';
import { lineDays, selectedDays } from './line-days.ts';
import { dayKindOf, Groups, type Selection, uses } from './measuring/groups.ts';
import { type Lack, punctualityOf } from './measuring/punctuality.ts';
import { type Standard, Tally, tallyScorecard } from './measuring/tally.ts';
import { scorecardOf } from './measuring/verdicts.ts';
import { scorecardsOfOpenDay } from './open-days.ts';
import type { Period } from './period.ts';
import { type DaySummary, loadScorecards, loadSummaries, loadTotals } from './stored-summaries.ts';
import { soundSummary } from './summaries.ts';

function lackOf(days: StoredDay[]): Lack {
  if (days.length === 0) return 'no-data';
  const timetables = days.flatMap(({ timetable }) => timetable ?? []);
  if (timetables.length > 0 && timetables.every(({ stopTimeCount }) => stopTimeCount === 0)) return 'no-stop-times';
  return days.some(({ timetable, date }) => timetable && coversDay(timetable, date)) ? null : 'no-timetable';
}

interface Count {
  history: History;
  groups: Groups<Tally>;
  standard: Standard;
}

// Each of the next two gives the dates that it added: a summary may go between being listed and being read.

async function addScorecards({ history, groups, standard }: Count, summaries: DaySummary[]): Promise<string[]> {
  const added: string[] = [];
  for (const summary of summaries) {
    history.signal?.throwIfAborted();
    const scorecards = await loadScorecards(history.source.db, summary, groups.selection.only);
    for (const scorecard of scorecards ?? []) tallyScorecard(groups, scorecard, standard);
    if (scorecards) added.push(summary.date);
  }
  return added;
}

async function addTotals({ history, groups, standard }: Count, summaries: DaySummary[]): Promise<string[]> {
  const { by, only } = groups.selection;
  // The database adds up the days that no row tells apart.
  const batches = new Map<string, DaySummary[]>();
  for (const summary of summaries) {
    const batch = by.includes('day') ? summary.date : by.includes('dayKind') ? dayKindOf(summary.date) : 'all';
    getOrCreate(batches, batch, () => []).push(summary);
  }
  const added: string[] = [];
  for (const batch of batches.values()) {
    const { found, totals } = await loadTotals(history.source.db, batch, only, standard);
    for (const sums of totals) {
      const { agency, line, direction } = sums;
      groups.at({ agency, line, direction, station: null, hour: null, day: at(batch, 0).date })?.add(sums);
    }
    added.push(...batch.filter(({ id }) => found.includes(id)).map(({ date }) => date));
  }
  return added;
}

async function addVisits({ history, groups, standard }: Count, day: StoredDay): Promise<void> {
  const { selection } = groups;
  const isRecent = history.now - serviceDayStart(day.date, day.timeZone) < 2 * DAY;
  if (isRecent && !selection.only.line && !selection.only.station) {
    for (const scorecard of await scorecardsOfOpenDay(history, day)) tallyScorecard(groups, scorecard, standard);
    return;
  }
  for await (const lineDay of lineDays(history, [day], selection))
    tallyScorecard(groups, scorecardOf(lineDay, history.now), standard);
}

export type PunctualityRow = Awaited<ReturnType<typeof punctualityRows>>[number];

/** The figures are the same whether a day is read from its summary or from its visits. */
export async function punctualityRows(history: History, period: Period, asked: Selection, standard: Standard) {
  const days = await selectedDays(history, period, asked);
  const summaries = await loadSummaries(history.source.db, history.network);
  const labels = await Labels.of(history, period, days);
  const selection = labels.withStations(asked);
  const groups = new Groups(selection, () => new Tally());
  const count = { history, groups, standard };
  const addSummaries = uses(selection, 'station') || uses(selection, 'hour') ? addScorecards : addTotals;
  const added = await addSummaries(
    count,
    days.flatMap((day) => soundSummary(day, summaries) ?? []),
  );
  for (const day of days) if (!added.includes(day.date)) await addVisits(count, day);
  const lack = lackOf(days);
  return groups
    .all()
    .map(({ facets, value }) => ({ ...labels.row(facets, selection), ...punctualityOf(value, standard, lack) }));
}
