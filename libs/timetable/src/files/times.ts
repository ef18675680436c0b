import { DAY, HOUR, MINUTE } from '@linepulse/model';

export const TIME_ADVICE = 'Write times as HH:MM:SS, such as 08:05:00 or 25:10:00, and whole numbers as plain digits.';

const STANDARD = /^\d\d:[0-5]\d:[0-5]\d$/;
const CLOCK = /^(\d{1,3})[:h]([0-5]?\d)(?::([0-5]?\d)(?:[.,]\d+)?)?(?:\s?([ap])\.?m\.?)?$/;
/** Only with seconds: 8.25 alone could be a quarter past. */
const DOTTED = /^(\d+)\.(\d\d)\.(\d\d)$/;
/** Excel writes 25:10 as ten past one on its first day. */
const EXCEL_DAY_ONE = /^(?:1900-01-01|0?1[./-]0?1[./-]1900)[ t]/;

/** Seconds from the start of the service day; null if `text` is no time. */
export function parseTime(text: string | null): number | null {
  if (text === null) return null;
  // A large timetable has twenty million of these, so their digits are read in place.
  if (STANDARD.test(text)) return twoDigits(text, 0) * HOUR + twoDigits(text, 3) * MINUTE + twoDigits(text, 6);

  const spelt = text.normalize('NFKC').toLowerCase().replace(/^'/, '');
  const match = CLOCK.exec(spelt.replace(EXCEL_DAY_ONE, '').replace(DOTTED, '$1:$2:$3'));
  if (!match) return null;
  const [, hours, minutes, seconds = 0, half] = match;
  if (half && Number(hours) > 12) return null;
  const hour = half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours);
  return (EXCEL_DAY_ONE.test(spelt) ? DAY : 0) + hour * HOUR + Number(minutes) * MINUTE + Number(seconds);
}

const ZERO = '0'.charCodeAt(0);
const twoDigits = (text: string, at: number) => (text.charCodeAt(at) - ZERO) * 10 + text.charCodeAt(at + 1) - ZERO;
