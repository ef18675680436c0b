import { DAY, MINUTE, serviceDayStart } from '@linepulse/model';
import type { History, StoredDay } from '../history.ts';
import { endOf } from './basis.ts';
import { closedDayFile, copyPathOf, isCurrent, type ListedFile, listedFiles } from './closed-days.ts';
import { isUntouched } from './copies.ts';
import { keepOpenDayReady, openDayFile, type Upkeep } from './open-days.ts';

/** A day that is still being written would only have to be made again. */
const QUIET_SECONDS = 15 * MINUTE;

export interface DayFile {
  date: string;
  path: string;
  /** It will seldom change, so it is worth summarising. */
  isClosed: boolean;
}

/** Null while the day is open. */
async function closingOf(history: History, day: StoredDay, listed: ListedFile | undefined) {
  if (isCurrent(day, listed)) return { listed, endsAt: listed.endsAt };
  if (history.now < serviceDayStart(day.date, day.timeZone) + DAY) return null;
  const endsAt = endOf(await history.serviceDay(day));
  return endsAt <= history.now ? { endsAt } : null;
}

/** The days' Parquet files on this machine. Whatever is missing or out of date is made first. */
export async function dayFiles(history: History, days: readonly StoredDay[]): Promise<DayFile[]> {
  const listed = await listedFiles(history);
  const files: DayFile[] = [];
  for (const day of days) {
    history.signal?.throwIfAborted();
    const closing = await closingOf(history, day, listed.get(day.date));
    const path = await (closing ? closedDayFile(history, day, closing) : openDayFile(history, day));
    files.push({ date: day.date, path, isClosed: closing !== null });
  }
  return files;
}

/** Makes a day's file if it is due, and says whether that of a closed day was made. */
export async function keepDayReady(history: History, day: StoredDay, listed: ListedFile | undefined, upkeep: Upkeep) {
  if (isCurrent(day, listed) && isUntouched(copyPathOf(history, listed))) return false;
  const closing = await closingOf(history, day, listed);
  if (!closing) await keepOpenDayReady(history, day, upkeep);
  if (!closing || (!closing.listed && history.now < day.writtenAt.getTime() / 1000 + QUIET_SECONDS)) return false;
  await closedDayFile(history, day, { ...closing, signal: upkeep.signal });
  return true;
}
