// A source's samples of a trip are one growing text. As numbers, the millions that a large network has waiting would
// be gone through at every garbage collection, and one by one whenever the shard is stored.

import { DIGIT_BASE, digitsOf, END_OF_NAME, numberAt, type Prediction, readSamples } from '@linepulse/model';
import type { OpenTrip, Said } from './state.ts';

/** Three digits of time, one for whether it had a vehicle, two for how many samples follow, and three for where their calls begin. */
const HEAD_LENGTH = 9;
/** Enough for a trip of hours whose feed numbers its stops afresh every minute. */
const MAX_NUMBERED_CALLS = 20_000;
/** A log's times count from this long before its trip was opened, as a feed may be behind another. */
const REACH_SECONDS = Math.floor(DIGIT_BASE ** 3 / 2);

const originOf = ({ openedAt }: OpenTrip): number => Math.floor(openedAt) - REACH_SECONDS;

function countNames(names: string, end: number): number {
  let count = 0;
  for (let place = 0; place < end; place = names.indexOf(END_OF_NAME, place) + 1) count++;
  return count;
}

/**
 * Adds a minute's calls to those that the log numbers, and gives the number of the first. They nearly always go on
 * from one of the last minute's. If not they are all numbered anew, so a call may have several numbers.
 */
function numberCalls(said: Said, names: string): number {
  const known = said.stops;
  const found = known.lastIndexOf(names.slice(0, names.indexOf(END_OF_NAME) + 1));
  const rest = found === 0 || known[found - 1] === END_OF_NAME ? known.slice(found) : '';
  const shared = names.startsWith(rest) || rest.startsWith(names) ? rest.length : 0;
  const first = countNames(known, known.length - shared);
  if (first < MAX_NUMBERED_CALLS) said.stops += names.slice(shared);
  return first;
}

export function addToLog(open: OpenTrip, said: Said, prediction: Prediction, time: number): void {
  const { samples, sampledStops, hasVehicle } = prediction;
  if (Math.abs(time - open.openedAt) >= REACH_SECONDS) return;
  const firstCall = sampledStops === undefined ? 0 : numberCalls(said, sampledStops);
  if (firstCall >= MAX_NUMBERED_CALLS) return;
  const head = digitsOf(Math.floor(time) - originOf(open), 3) + digitsOf(Number(hasVehicle), 1);
  said.log += head + digitsOf(samples.length / 2 - 1, 2) + digitsOf(firstCall, 3) + samples;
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
    const firstCall = numberAt(log, place + 6, 3);
    place = start + 2 * (numberAt(log, place + 4, 2) + 1);
    readSamples(log, (call, aheadSeconds) => onSample(firstCall + call, time, aheadSeconds, hasVehicle), start, place);
  }
}
