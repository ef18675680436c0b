import { HOUR, MINUTE } from '@linepulse/model';

/** Seconds from the start of the service day; null if `text` is no time. */
export function parseTime(text: string | null): number | null {
  const match = /^(\d{1,3}):([0-5]\d)(?::([0-5]\d))?$/.exec(text ?? '');
  return match && Number(match[1]) * HOUR + Number(match[2]) * MINUTE + Number(match[3] ?? 0);
}
