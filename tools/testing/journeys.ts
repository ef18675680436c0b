import { isoTime } from '@linepulse/model';
import type { Visit } from '@linepulse/observing';
import { EIGHT_O_CLOCK } from './entities.ts';

/** The instant of a UTC time of day, `08:05` or `08:05:30`, on 5 January 2026. */
export function clock(time: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = time.split(':').map(Number);
  return EIGHT_O_CLOCK + (hours - 8) * 3600 + minutes * 60 + seconds;
}

const timeOfDay = (time: number | null): string => (time === null ? '-' : isoTime(time).slice(11, 19));

/** A visit in a line that a test can spell out: `B 08:10:00 08:10:30 position`, or `B skipped`. */
export const briefly = ({ stop, skipped, actualArrival, actualDeparture, source }: Visit): string =>
  skipped ? `${stop} skipped` : `${stop} ${timeOfDay(actualArrival)} ${timeOfDay(actualDeparture)} ${source}`;
