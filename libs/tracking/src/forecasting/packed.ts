// A forecast travels with every change of its trip, so it is a short text: about two characters for each call.

import { DIGIT_BASE, digitsOf, numberAt, ZERO_CODE } from '@linepulse/model';
import { type Plan, secondsAt } from '@linepulse/timetable';

/** From one call on, the delay of each arrival and of each departure in turn. The last holds for all later calls. */
export interface CallDelays {
  firstCall: number;
  delays: number[];
}

export interface Forecast {
  own: CallDelays;
  /** The vehicle's next trip. */
  next?: CallDelays & { tripId: string };
}

/** Each number is the change from the one before, in one digit, or else in four after this one. */
const LONG = DIGIT_BASE - 1;
const [SHORT_ZERO, LONG_ZERO] = [LONG / 2, Math.floor(DIGIT_BASE ** 4 / 2)];

function packDelays({ firstCall, delays }: CallDelays): string {
  let text = digitsOf(firstCall, 3);
  // A text that grew digit by digit would be a chain of as many objects.
  const short: number[] = [];
  let previous = 0;
  for (const delay of delays) {
    const change = delay - previous;
    if (Math.abs(change) < SHORT_ZERO) short.push(ZERO_CODE + change + SHORT_ZERO);
    else text += String.fromCharCode(...short.splice(0), ZERO_CODE + LONG) + digitsOf(change + LONG_ZERO, 4);
    previous = delay;
  }
  return text + String.fromCharCode(...short);
}

function unpackDelays(text: string, start: number, end: number): CallDelays {
  const delays: number[] = [];
  for (let place = start + 3, delay = 0; place < end; place++) {
    const digit = numberAt(text, place, 1);
    delay += digit === LONG ? numberAt(text, place + 1, 4) - LONG_ZERO : digit - SHORT_ZERO;
    if (digit === LONG) place += 4;
    delays.push(delay);
  }
  return { firstCall: numberAt(text, start, 3), delays };
}

export const packForecast = ({ own, next }: Forecast): string =>
  next ? `${packDelays(own)} ${packDelays(next)} ${next.tripId}` : packDelays(own);

export function unpackForecast(text: string): Forecast {
  const ownEnd = text.indexOf(' ');
  if (ownEnd < 0) return { own: unpackDelays(text, 0, text.length) };
  const nextEnd = text.indexOf(' ', ownEnd + 1);
  const { firstCall, delays } = unpackDelays(text, ownEnd + 1, nextEnd);
  return { own: unpackDelays(text, 0, ownEnd), next: { firstCall, delays, tripId: text.slice(nextEnd + 1) } };
}

/** When a call from the first of a forecast on is expected. */
export function expectedAt({ planned, dayStart }: Plan, { firstCall, delays }: CallDelays, call: number) {
  const delayAt = (place: number) => delays[2 * (call - firstCall) + place] ?? delays[delays.length - 1] ?? 0;
  return {
    arrival: (dayStart ?? 0) + secondsAt(planned.arrivals, call) + delayAt(0),
    departure: (dayStart ?? 0) + secondsAt(planned.departures, call) + delayAt(1),
  };
}
