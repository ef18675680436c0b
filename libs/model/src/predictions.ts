// A large feed predicts a hundred thousand arrivals a minute. So those of a trip are passed on and kept as one short text.

import { keyPart, partsOfKey, TRIP_INSTANCE } from './entities.ts';
import { field, type ValueOf } from './fields.ts';
import { floorTo, MINUTE } from './time.ts';

/** A prediction further ahead than this gives no sample of accuracy. */
const SAMPLED_AHEAD_SECONDS = 45 * MINUTE;

/** Whether a snapshot is its feed's first in a clock minute. Only those are sampled, so the poll rate has no weight. */
export const isFirstInMinute = (time: number, previousTime: number | null | undefined): boolean =>
  floorTo(time, MINUTE) !== floorTo(previousTime ?? -1, MINUTE);

/** The digits are the characters from `#` to `[`, which JSON holds as they are. */
export const DIGIT_BASE = 57;
export const ZERO_CODE = 35;

export function digitsOf(value: number, count: number): string {
  const last = String.fromCharCode(ZERO_CODE + (value % DIGIT_BASE));
  return count === 1 ? last : digitsOf(Math.floor(value / DIGIT_BASE), count - 1) + last;
}

export function numberAt(text: string, start: number, count: number): number {
  let value = 0;
  for (let index = start; index < start + count; index++)
    value = value * DIGIT_BASE + text.charCodeAt(index) - ZERO_CODE;
  return value;
}

/** Calls are numbered with two digits. No real trip comes near. */
export const MAX_SAMPLED_CALLS = DIGIT_BASE ** 2 - 1;

export const isSampled = (predicted: number, time: number): boolean =>
  predicted > time && predicted <= time + SAMPLED_AHEAD_SECONDS;

/**
 * Packs one trip's samples, with two digits each: the number of the first call, and then for each call how many seconds
 * ahead it is due, or 0.
 */
export class SampleWriter {
  readonly #codes: number[] = [];
  #nextCall = 0;

  constructor(private readonly time: number) {}

  /** In travel order. A time that gives no sample is left out. */
  add(call: number, predicted: number): void {
    if (!isSampled(predicted, this.time) || call >= MAX_SAMPLED_CALLS) return;
    if (this.#codes.length === 0) this.#put(call);
    else for (let passed = this.#nextCall; passed < call; passed++) this.#put(0);
    this.#put(Math.ceil(predicted - this.time));
    this.#nextCall = call + 1;
  }

  get text(): string | undefined {
    return this.#codes.length > 0 ? String.fromCharCode(...this.#codes) : undefined;
  }

  #put(value: number): void {
    this.#codes.push(ZERO_CODE + ((value / DIGIT_BASE) | 0), ZERO_CODE + (value % DIGIT_BASE));
  }
}

/** Reads what `SampleWriter` wrote, which may be a part of a longer text. */
export function readSamples(
  text: string,
  onSample: (call: number, aheadSeconds: number) => void,
  start = 0,
  end = text.length,
): void {
  for (let place = start + 2, call = numberAt(text, start, 2); place < end; place += 2, call++) {
    const aheadSeconds = numberAt(text, place, 2);
    if (aheadSeconds > 0) onSample(call, aheadSeconds);
  }
}

/** A call of a trip that is read from the feed alone, and whether its departure is predicted in place of its arrival. */
export type SampledStop = [stop: string | null, sequence: number | null, isDeparture: boolean];

/** Each name ends with this, and has it nowhere else. So a trip's names can be joined, and compared as one text. */
export const END_OF_NAME = '~';

export const nameOfSampledStop = (stop: string | null, sequence: number | null, isDeparture: boolean): string =>
  `${sequence ?? ''}${isDeparture ? '>' : '<'}${keyPart(stop)}${END_OF_NAME}`;

export const sampledStopsIn = (names: string): SampledStop[] =>
  partsOfKey(names)
    .slice(0, -1)
    .map((name) => {
      const mark = name.search(/[<>]/);
      return [name.slice(mark + 1) || null, mark === 0 ? null : Number(name.slice(0, mark)), name[mark] === '>'];
    });

export const PREDICTION_SOURCES = ['feed', 'position'] as const;
/** A feed's own predictions, or our forecasts from its positions. */
export type PredictionSource = (typeof PREDICTION_SOURCES)[number];

/** What was predicted of one trip at a feed's first snapshot in a minute. */
export const PREDICTION = {
  trip: field.object(TRIP_INSTANCE),
  source: field.oneOf(PREDICTION_SOURCES),
  hasVehicle: field.boolean,
  /** As on a trip update. */
  samples: field.id,
  sampledStops: field.id.optional(),
};
export type Prediction = ValueOf<typeof PREDICTION>;
