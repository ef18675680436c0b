import { DAY, HOUR, MINUTE } from '@linepulse/model';

/** Stands for a figure that is not known, which is never shown as zero. */
export const UNKNOWN = '–';

const KMH_PER_METRE_A_SECOND = 3.6;
const wholeNumbers = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

type Figure = number | null | undefined;

const known = (format: (value: number) => string) => (value: Figure) =>
  value === null || value === undefined ? UNKNOWN : format(value);

export const formatCount = known(wholeNumbers.format);

export const countOf = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Only all is 100%, and only none is 0%. */
export const formatShare = known((share) => {
  if (share > 0 && share < 0.005) return '<1%';
  return share < 1 && share >= 0.995 ? '>99%' : `${Math.round(share * 100)}%`;
});

export const formatSpeed = known((speed) => `${Math.round(speed * KMH_PER_METRE_A_SECOND)} km/h`);

/** `45s`, `2m 05s` or `1h 10m`. */
export const formatDuration = known((exact) => {
  const seconds = Math.round(Math.abs(exact));
  const twoUnits = (large: number, small: number, [largeName, smallName]: string) =>
    `${Math.floor(seconds / large)}${largeName} ${String(Math.floor((seconds % large) / small)).padStart(2, '0')}${smallName}`;
  if (seconds < MINUTE) return `${seconds}s`;
  if (seconds < HOUR) return twoUnits(MINUTE, 1, 'ms');
  return seconds < DAY ? twoUnits(HOUR, MINUTE, 'hm') : twoUnits(DAY, HOUR, 'dh');
});

/** Late is positive. */
export const formatDelay = known((delay) => {
  if (Math.round(Math.abs(delay)) === 0) return '0s';
  return `${delay < 0 ? '−' : '+'}${formatDuration(delay)}`;
});

export function describeDelay(delay: number | null): string {
  if (delay === null) return 'No delay known';
  return delay === 0 ? 'On time' : `${formatDuration(delay)} ${delay < 0 ? 'early' : 'late'}`;
}

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** `NO_SERVICE` and `bad-position` as words. */
export const asWords = (code: string): string =>
  code.charAt(0).toUpperCase() + code.slice(1).toLowerCase().replace(/[_-]/g, ' ');
