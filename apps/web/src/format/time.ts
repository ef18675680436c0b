import { range } from '@linepulse/base';
import { HOUR } from '@linepulse/model';
import { DateTime } from 'luxon';

export const secondsOf = (isoTime: string): number => Date.parse(isoTime) / 1000;

export const inZone = (time: number, zone: string) => DateTime.fromSeconds(time, { zone, locale: 'en' });

const RECENT_SECONDS = 12 * HOUR;

const FORMATS = {
  minute: 'HH:mm',
  second: 'HH:mm:ss',
  day: 'd MMM',
  date: 'd MMM yyyy',
  dayAndMinute: 'ccc d MMM, HH:mm',
  full: 'd MMM yyyy, HH:mm:ss',
};

export const formatTime = (time: number, zone: string, format: keyof typeof FORMATS): string =>
  inZone(time, zone).toFormat(FORMATS[format]);

/** With its date, unless it is within hours of the browser's clock: an old time alone would pass for today's. */
export const formatRecentTime = (time: number, zone: string): string =>
  formatTime(time, zone, Math.abs(Date.now() / 1000 - time) < RECENT_SECONDS ? 'second' : 'full');

/** From `20260105` or `2026-01-05`. */
export const formatDate = (date: string): string => DateTime.fromISO(date, { locale: 'en' }).toFormat(FORMATS.date);

const FIRST_HOUR_OF_SERVICE = 4;

export const formatHour = (hour: number): string => `${String(hour).padStart(2, '0')}:00`;

/** Every hour from the first of these to the last, in the order of a service day, which runs past midnight. */
export function hoursSpanning(hours: readonly (number | null)[]): number[] {
  const day = range(24).map((hour) => (hour + FIRST_HOUR_OF_SERVICE) % 24);
  const isGiven = (hour: number) => hours.includes(hour);
  return day.slice(day.findIndex(isGiven), day.findLastIndex(isGiven) + 1);
}
