import type { History } from './history.ts';
import { Labels } from './labels.ts';
import { lineDays, selectedDays } from './line-days.ts';
import { Groups, type Selection } from './measuring/groups.ts';
import { HeadwayTally, tallyHeadways } from './measuring/headways.ts';
import { runningTimeOf, type Segments, tallyRunningTimes } from './measuring/running-times.ts';
import type { Period } from './period.ts';

export async function headwayRows(history: History, period: Period, asked: Selection) {
  const days = await selectedDays(history, period, asked);
  const labels = await Labels.of(history, period, days);
  const selection = labels.withStations(asked);
  const groups = new Groups(selection, () => new HeadwayTally());
  for await (const day of lineDays(history, days, selection)) tallyHeadways(groups, day);
  return groups.all().map(({ facets, value }) => ({ ...labels.row(facets, selection), ...value.figures() }));
}

/** A row for each line, direction and pair of neighbouring stations, and for whatever else is asked. */
export async function runningTimeRows(history: History, period: Period, asked: Selection) {
  const days = await selectedDays(history, period, asked);
  const labels = await Labels.of(history, period, days);
  const selection = labels.withStations({ ...asked, by: ['line', 'direction', 'station', ...asked.by] });
  const groups = new Groups(selection, (): Segments => new Map());
  for await (const day of lineDays(history, days, selection)) tallyRunningTimes(groups, day);
  return groups.all().flatMap(({ facets, value }) =>
    [...value.values()].map((segment) => ({
      ...labels.row(facets, selection),
      nextStation: segment.toStation,
      nextStationName: labels.stationName(segment.toStation),
      ...runningTimeOf(segment),
    })),
  );
}
