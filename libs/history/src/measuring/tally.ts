import { at, getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { type Groups, uses } from './groups.ts';
import {
  HOUR_MASK,
  LAST_STOP,
  OUTCOME_MASK,
  OUTCOME_SHIFT,
  OUTCOMES,
  type Scorecard,
  TIMEPOINT,
  type TripVerdict,
  WORDS_PER_CALL,
} from './scorecard.ts';

export const STOP_CHOICES = ['timepoints', 'all'] as const;

/** What counts as on time, and at which stops. Both limits are themselves on time. */
export interface Standard {
  earlySeconds: number;
  lateSeconds: number;
  stops: (typeof STOP_CHOICES)[number];
}

export const DEFAULT_STANDARD: Standard = { earlySeconds: MINUTE, lateSeconds: 5 * MINUTE, stops: 'timepoints' };

const VERDICTS: TripVerdict[] = [
  'observed',
  'listed',
  'cancelled',
  'never-seen',
  'by-frequency',
  'extra',
  'extra-cancelled',
  'deleted',
];

/** Sums that add up across lines and days. */
export class Tally {
  /** In the order of `OUTCOMES`. */
  readonly calls = OUTCOMES.map(() => 0);
  /** In the order of `VERDICTS`. A trip counts once wherever it has a call that counts. */
  readonly trips = VERDICTS.map(() => 0);
  early = 0;
  late = 0;
  delaySum = 0;
  /** Marks the trip that was counted last. */
  lastTrip: unknown = null;

  callsThatWere = (outcome: (typeof OUTCOMES)[number]): number => at(this.calls, OUTCOMES.indexOf(outcome));
  tripsThatWere = (verdict: TripVerdict): number => at(this.trips, VERDICTS.indexOf(verdict));

  add(other: Sums): void {
    for (const [index, count] of other.calls.entries()) addTo(this.calls, index, count);
    for (const [index, count] of other.trips.entries()) addTo(this.trips, index, count);
    this.early += other.early;
    this.late += other.late;
    this.delaySum += other.delaySum;
  }
}

export type Sums = Pick<Tally, 'calls' | 'trips' | 'early' | 'late' | 'delaySum'>;

function addTo(counts: number[], index: number, count: number): void {
  counts[index] = (counts[index] ?? 0) + count;
}

const [OBSERVED, UNWATCHED, UPCOMING] = (['observed', 'unwatched', 'upcoming'] as const).map((name) =>
  OUTCOMES.indexOf(name),
);

/** An arrival at the last stop cannot be too early. */
const judgedDelay = (code: number, delay: number): number => (code & LAST_STOP ? Math.max(0, delay) : delay);

/** @param onDelay hears of each delay as the limits see it, and of the tally that it went into */
export function tallyScorecard(
  groups: Groups<Tally>,
  { date, line, agency, stations, trips, calls }: Scorecard,
  { earlySeconds, lateSeconds, stops }: Standard,
  onDelay?: (tally: Tally, delay: number) => void,
): void {
  const [byStation, byHour] = [uses(groups.selection, 'station'), uses(groups.selection, 'hour')];
  // Finding a group costs far more than counting a call, so each is found once.
  const found = new Map<number | null, (Tally | null | undefined)[]>();
  let word = 0;
  for (const trip of trips) {
    const [direction, verdict, callCount] = trip;
    const tallies = getOrCreate(found, direction, () => new Array(24 * (byStation ? stations.length : 1)));
    for (const end = word + callCount * WORDS_PER_CALL; word < end; word += WORDS_PER_CALL) {
      const code = calls[word + 1] ?? 0;
      if (stops === 'timepoints' && !(code & TIMEPOINT)) continue;
      const stationIndex = byStation ? (calls[word] ?? 0) : 0;
      const hour = byHour ? code & HOUR_MASK : 0;
      let tally = tallies[24 * stationIndex + hour];
      if (tally === undefined) {
        const station = stations[stationIndex] ?? null;
        tally = byStation && station === null ? null : groups.at({ agency, line, direction, station, hour, day: date });
        tallies[24 * stationIndex + hour] = tally;
      }
      if (tally === null) continue;

      const outcome = (code >> OUTCOME_SHIFT) & OUTCOME_MASK;
      addTo(tally.calls, outcome, 1);
      if (outcome === UNWATCHED || outcome === UPCOMING) continue;
      if (tally.lastTrip !== trip) addTo(tally.trips, VERDICTS.indexOf(verdict), 1);
      tally.lastTrip = trip;
      if (outcome !== OBSERVED) continue;

      const delay = calls[word + 2] ?? 0;
      const judged = judgedDelay(code, delay);
      tally.delaySum += delay;
      if (judged < -earlySeconds) tally.early++;
      if (judged > lateSeconds) tally.late++;
      onDelay?.(tally, judged);
    }
  }
}
