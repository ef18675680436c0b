import { gtfsTime, secondsOfGtfsTime } from '@linepulse/model';

/** One spelling for `8:05:00` and `08:05:00`, so that they name one trip. */
export function canonicalStartTime(text: string | null): string | null {
  if (text === null || /^\d\d:\d\d:\d\d$/.test(text)) return text;
  const seconds = secondsOfGtfsTime(text);
  return seconds === null ? text : gtfsTime(seconds);
}
