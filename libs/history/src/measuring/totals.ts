import { getOrCreate } from '@linepulse/base';
import { Groups } from './groups.ts';
import type { Scorecard } from './scorecard.ts';
import { DEFAULT_STANDARD, STOP_CHOICES, type Standard, Tally, tallyScorecard } from './tally.ts';

/** One direction of a line on one day, in a form that answers any limits. */
export interface Totals extends Pick<Tally, 'calls' | 'trips' | 'delaySum'>, Pick<Standard, 'stops'> {
  line: string | null;
  agency: string | null;
  direction: number | null;
  /** Each delay as the limits see it, rising, and how many visits had that one or less. */
  delays: number[];
  visitsUpTo: number[];
}

function histogramOf(samples: number[]): Pick<Totals, 'delays' | 'visitsUpTo'> {
  const upTo = new Map<number, number>();
  for (const [index, delay] of Int32Array.from(samples).sort().entries()) upTo.set(delay, index + 1);
  return { delays: [...upTo.keys()], visitsUpTo: [...upTo.values()] };
}

export function totalsOf(scorecard: Scorecard): Totals[] {
  const { line, agency } = scorecard;
  return STOP_CHOICES.flatMap((stops) => {
    const groups = new Groups({ by: ['direction'], only: {} }, () => new Tally());
    const samples = new Map<Tally, number[]>();
    tallyScorecard(groups, scorecard, { ...DEFAULT_STANDARD, stops }, (tally, delay) => {
      getOrCreate(samples, tally, () => []).push(delay);
    });
    return groups.all().map(({ facets: { direction }, value }) => {
      const { calls, trips, delaySum } = value;
      return { line, agency, direction, stops, calls, trips, delaySum, ...histogramOf(samples.get(value) ?? []) };
    });
  });
}
