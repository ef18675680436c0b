import { gtfsTime, secondsOfGtfsTime, serviceDayStart } from '@linepulse/model';

/** Nearly every trip of a feed has the same date as the one before. */
let lastSoundDate: string | null = null;

/** A start date as `YYYYMMDD`; null if it is no date. */
export function parseStartDate(text: string | null): string | null {
  if (text === lastSoundDate) return lastSoundDate;
  const date = text?.length === 8 ? text : text?.trim().replace(/[-/]/g, '');
  if (!date || !/^[12]\d{7}$/.test(date) || Number.isNaN(serviceDayStart(date, 'utc'))) return null;
  lastSoundDate = date;
  return date;
}

/** One spelling for `8:05:00` and `08:05:00`, so that they name one trip. */
export function canonicalStartTime(text: string | null): string | null {
  if (text === null || /^\d\d:\d\d:\d\d$/.test(text)) return text;
  const seconds = secondsOfGtfsTime(text);
  return seconds === null ? text : gtfsTime(seconds);
}
