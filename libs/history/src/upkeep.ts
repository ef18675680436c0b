import { dropOldCopies, dropOldFiles, listedFiles } from './files/closed-days.ts';
import { keepDayReady } from './files/day-files.ts';
import type { Upkeep } from './files/open-days.ts';
import { History, type HistoryNetwork, type HistorySource } from './history.ts';
import { noteHolidays } from './holidays.ts';
import type { Period } from './period.ts';
import { accuracyRows } from './questions/accuracy.ts';
import { crowdingRows } from './questions/crowding.ts';
import { headwayRows } from './questions/headways.ts';
import { lineBatches } from './questions/line-batches.ts';
import { DEFAULT_STANDARD, punctualityRows } from './questions/punctuality.ts';
import { tripsNotRun } from './questions/trips-not-run.ts';

/** After this long, upkeep leaves the other days to its next round. */
const ROUND_MS = 10_000;

/** Asks the usual questions of a day, which leaves its files and their summaries ready for those who ask next. */
async function prepareDay(history: History, date: string): Promise<void> {
  const period = { fromDate: date, toDate: date, fromTime: null, toTime: null };
  await tripsNotRun(history, period, {});
  await lineBatches(history, period, {});
  // One summary serves every span of hours.
  await punctualityRows(history, period, { by: [], only: { hour: new Set([7, 8]) } }, DEFAULT_STANDARD);
  for (const by of [[], ['hour'], ['station']] as const) {
    const selection = { by, only: {} };
    await punctualityRows(history, period, selection, DEFAULT_STANDARD);
    for (const rowsOf of [headwayRows, crowdingRows, accuracyRows]) await rowsOf(history, period, selection);
  }
}

/** So that the first question about some days is as quick as the rest. The latest comes first. */
export async function prepareDays(
  history: History,
  period: Pick<Period, 'fromDate' | 'toDate'>,
  onDay?: (index: number, count: number) => void,
): Promise<void> {
  const days = await history.days(period);
  for (const [index, { date }] of days.reverse().entries()) {
    onDay?.(index, days.length);
    await prepareDay(history, date);
  }
}

/** Makes files before anyone asks, the latest day first, and deletes those of days that have gone. Gives how many it made. */
export async function keepFilesReady(source: HistorySource, network: HistoryNetwork, upkeep: Upkeep = {}) {
  if (network.holidays) await noteHolidays(source.db, network.id, network.holidays);
  const history = await History.open(source, network);
  const days = await history.days({ fromDate: '19700101', toDate: '29991231' });
  await dropOldFiles(history, days);
  await dropOldCopies(history);
  const files = await listedFiles(history);
  const deadline = performance.now() + ROUND_MS;
  let madeCount = 0;
  for (const day of days.reverse()) {
    if (upkeep.signal?.aborted || (madeCount > 0 && performance.now() > deadline)) break;
    if (!(await keepDayReady(history, day, files.get(day.date), upkeep))) continue;
    madeCount++;
    await prepareDay(history, day.date);
  }
  return madeCount;
}
