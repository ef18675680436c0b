import { floorTo, localHour, MINUTE } from '@linepulse/model';
import type { DayTrip } from './day-trip.ts';
import type { LineDay } from './line-day.ts';

/** What became of a call. `untimed` is for one with no planned time, which only shows where a trip went. */
export const OUTCOMES = [
  'observed',
  'cancelled',
  'skipped',
  'missed',
  'unwatched',
  'upcoming',
  'untimed',
  'deleted',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type TripVerdict = DayTrip['status'] | 'by-frequency' | 'extra' | 'extra-cancelled';

/**
 * The verdict on every call of a line on one day, before any limit is applied. It is what gets stored for a finished
 * day, and a city has a million calls a day, so they are packed.
 */
export interface Scorecard {
  date: string;
  line: string | null;
  agency: string | null;
  stations: (string | null)[];
  trips: [direction: number | null, verdict: TripVerdict, callCount: number][];
  /** For each call of each trip: its station's index, its code and its delay. */
  calls: Int32Array;
}

export const WORDS_PER_CALL = 3;
/** A code has the hour in its low five bits, then the outcome in three, then these. */
export const [HOUR_MASK, OUTCOME_SHIFT, OUTCOME_MASK, TIMEPOINT, LAST_STOP] = [31, 5, 7, 256, 512];

/** Gathers the words of a scorecard. */
export class Calls {
  readonly stations = new Map<string | null, number>();
  readonly words: Int32Array;
  count = 0;
  #quarterHour = Number.NaN;
  #hour = 0;

  constructor(private readonly day: LineDay) {
    this.words = new Int32Array(WORDS_PER_CALL * day.dayTrips.reduce((sum, { stops }) => sum + stops.length + 1, 0));
  }

  add(station: string | null, time: number, outcome: Outcome, flags: number, delay = 0): void {
    const quarterHour = floorTo(time, 15 * MINUTE);
    if (quarterHour !== this.#quarterHour) this.#hour = localHour(time, this.day.timeZone);
    this.#quarterHour = quarterHour;
    const word = WORDS_PER_CALL * this.count++;
    this.words[word] = this.stations.get(station) ?? this.stations.set(station, this.stations.size).size - 1;
    this.words[word + 1] = this.#hour | (OUTCOMES.indexOf(outcome) << OUTCOME_SHIFT) | flags;
    this.words[word + 2] = delay;
  }
}
