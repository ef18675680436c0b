import { count } from '@linepulse/base';
import { DAY, HOUR, MINUTE } from '@linepulse/model';

export const counted = (amount: number, one: string, many = `${one}s`): string =>
  `${count(amount)} ${amount === 1 ? one : many}`;

/** Such as "3 running, 1 cancelled", leaving out what there is none of. */
export const tally = (parts: [count: number, what: string][]): string =>
  parts.flatMap(([amount, what]) => (amount > 0 ? `${count(amount)} ${what}` : [])).join(', ');

export function duration(seconds: number): string {
  if (seconds < MINUTE) return `${seconds} s`;
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)} min${seconds % MINUTE ? ` ${seconds % MINUTE} s` : ''}`;
  if (seconds < 2 * DAY) return `${Math.floor(seconds / HOUR)} h ${Math.floor((seconds % HOUR) / MINUTE)} min`;
  return counted(Math.floor(seconds / DAY), 'day');
}

export const lateness = (delay: number): string =>
  delay === 0 ? 'no delay' : `${duration(Math.abs(delay))} ${delay > 0 ? 'late' : 'early'}`;

/** Breaks text between words, into lines of at most `width` characters where it can. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
