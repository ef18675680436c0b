// A source's samples of a trip are one growing text. As numbers, the millions that a large network has waiting would
// be gone through at every garbage collection, and one by one whenever the shard is stored.

import {
  DIGIT_BASE,
  digitsOf,
  MAX_SAMPLED_CALLS,
  numberAt,
  type Prediction,
  readSamples,
  type SampledStop,
} from '@linepulse/model';
import type { OpenTrip, Said } from './state.ts';

/** Three digits of time, one for whether it had a vehicle, and two for how many pairs of digits follow. */
const HEAD_LENGTH = 6;
/** A log's times count from this long before its trip was opened, as a feed may be behind another. */
const REACH_SECONDS = Math.floor(DIGIT_BASE ** 3 / 2);

const originOf = ({ openedAt }: OpenTrip): number => Math.floor(openedAt) - REACH_SECONDS;

/** The same samples in runs of neighbouring calls, by the numbers that their stops have in the log. */
function renumbered({ stops }: Said, samples: string, sampledStops: SampledStop[]): string[] {
  const runs: string[] = [];
  let previous = -2;
  readSamples(samples, (call, aheadSeconds) => {
    const named = sampledStops[call];
    if (!named) return;
    const isSame = (other?: SampledStop) => other?.[0] === named[0] && other[1] === named[1] && other[2] === named[2];
    let number = isSame(stops[previous + 1]) ? previous + 1 : stops.findIndex(isSame);
    if (number < 0 && stops.length >= MAX_SAMPLED_CALLS) return;
    if (number < 0) number = stops.push(named) - 1;
    runs.push((number === previous + 1 ? runs.pop() : digitsOf(number, 2)) + digitsOf(aheadSeconds, 2));
    previous = number;
  });
  return runs;
}

export function addToLog(open: OpenTrip, said: Said, prediction: Prediction, time: number): void {
  const { samples, sampledStops, hasVehicle } = prediction;
  if (Math.abs(time - open.openedAt) >= REACH_SECONDS) return;
  const head = digitsOf(Math.floor(time) - originOf(open), 3) + digitsOf(Number(hasVehicle), 1);
  for (const run of sampledStops === undefined ? [samples] : renumbered(said, samples, JSON.parse(sampledStops))) {
    said.log += head + digitsOf(run.length / 2 - 1, 2) + run;
  }
}

export function readLog(
  open: OpenTrip,
  { log }: Said,
  onSample: (call: number, time: number, aheadSeconds: number, hasVehicle: boolean) => void,
): void {
  for (let place = 0; place < log.length; ) {
    const time = originOf(open) + numberAt(log, place, 3);
    const hasVehicle = numberAt(log, place + 3, 1) === 1;
    const start = place + HEAD_LENGTH;
    place = start + 2 * (numberAt(log, place + 4, 2) + 1);
    readSamples(log, (call, aheadSeconds) => onSample(call, time, aheadSeconds, hasVehicle), start, place);
  }
}
