import { MINUTE } from '@linepulse/model';

/** Older data is not live. It is wide enough for a slow publisher, and for a browser whose clock is a little off. */
export const LONGEST_LAG_SECONDS = 5 * MINUTE;

/** By the browser's clock. */
export const lagOf = (time: number | null): number => (time === null ? 0 : Date.now() / 1000 - time);
