import { DAY, MINUTE, serviceDayStart } from '@linepulse/model';
import { History, type HistoryNetwork, type HistorySource, type StoredDay } from '../history.ts';
import { noteHolidays } from '../holidays.ts';
import { endOf } from './basis.ts';
import {
  closedDayFile,
  copyPathOf,
  dropOldCopies,
  dropOldFiles,
  isCurrent,
  type ListedFile,
  listedFiles,
} from './closed-days.ts';
import { isUntouched } from './copies.ts';
import { keepOpenDayReady, openDayFile } from './open-days.ts';

/** A day that is still being written would only have to be made again. */
const QUIET_SECONDS = 15 * MINUTE;
/** After this long, upkeep leaves the other days to its next round. */
const ROUND_MS = 10_000;

/** Null while the day is open. */
async function closingOf(history: History, day: StoredDay, listed: ListedFile | undefined) {
  if (isCurrent(day, listed)) return { listed, endsAt: listed.endsAt };
  if (history.now < serviceDayStart(day.date, day.timeZone) + DAY) return null;
  const endsAt = endOf(await history.serviceDay(day));
  return endsAt <= history.now ? { endsAt } : null;
}

/** The paths of the days' Parquet files on this machine. Whatever is missing or out of date is made first. */
export async function dayFiles(history: History, days: readonly StoredDay[]): Promise<string[]> {
  const listed = await listedFiles(history);
  const paths: string[] = [];
  for (const day of days) {
    history.signal?.throwIfAborted();
    const closing = await closingOf(history, day, listed.get(day.date));
    paths.push(await (closing ? closedDayFile(history, day, closing) : openDayFile(history, day)));
  }
  return paths;
}

/** Makes files before anyone asks, the latest day first, and deletes those of days that have gone. Gives how many it made. */
export async function keepFilesReady(source: HistorySource, network: HistoryNetwork, signal?: AbortSignal) {
  if (network.holidays) await noteHolidays(source.db, network.id, network.holidays);
  const history = await History.open(source, network);
  const days = await history.days({ fromDate: '19700101', toDate: '29991231' });
  await dropOldFiles(history, days);
  await dropOldCopies(history);
  const files = await listedFiles(history);
  const deadline = performance.now() + ROUND_MS;
  let madeCount = 0;
  for (const day of days.reverse()) {
    if (signal?.aborted || (madeCount > 0 && performance.now() > deadline)) break;
    const listed = files.get(day.date);
    if (isCurrent(day, listed) && isUntouched(copyPathOf(history, listed))) continue;
    const closing = await closingOf(history, day, listed);
    if (!closing) await keepOpenDayReady(history, day);
    else if (closing.listed || day.writtenAt.getTime() / 1000 + QUIET_SECONDS <= history.now) {
      await closedDayFile(history, day, { ...closing, signal });
      madeCount++;
    }
  }
  return madeCount;
}
