import {
  Groups,
  type Lack,
  punctualityOf,
  type Selection,
  type Standard,
  scorecardOf,
  Tally,
  tallyScorecard,
} from '@linepulse/visits';
import type { History, StoredDay } from './history.ts';
import { Labels } from './labels.ts';
import { lineDays, selectedDays } from './line-days.ts';
import type { Period } from './period.ts';

function lackOf(days: StoredDay[]): Lack {
  if (days.length === 0) return 'no-data';
  if (days.every(({ timetable }) => !timetable)) return 'no-timetable';
  return days.some(({ timetable }) => timetable?.stopTimeCount) ? null : 'no-stop-times';
}

export type PunctualityRow = Awaited<ReturnType<typeof punctualityRows>>[number];

export async function punctualityRows(history: History, period: Period, asked: Selection, standard: Standard) {
  const days = await selectedDays(history, period, asked);
  const labels = await Labels.of(history, period, days);
  const selection = labels.withStations(asked);
  const groups = new Groups(selection, () => new Tally());
  for await (const day of lineDays(history, days, selection))
    tallyScorecard(groups, scorecardOf(day, history.now), standard);
  const lack = lackOf(days);
  return groups
    .all()
    .map(({ facets, value }) => ({ ...labels.row(facets, selection), ...punctualityOf(value, standard, lack) }));
}
