// A forecast travels with every change of its trip, so it is a short text: about two characters for each call.

import { DIGIT_BASE, digitsOf, numberAt } from '@linepulse/model';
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
  let previous = 0;
  for (const delay of delays) {
    const change = delay - previous;
    text +=
      Math.abs(change) < SHORT_ZERO
        ? digitsOf(change + SHORT_ZERO, 1)
        : digitsOf(LONG, 1) + digitsOf(change + LONG_ZERO, 4);
    previous = delay;
  }
  return text;
}

function unpackDelays(text: string): CallDelays {
  const delays: number[] = [];
  for (let place = 3, delay = 0; place < text.length; place++) {
    const digit = numberAt(text, place, 1);
    delay += digit === LONG ? numberAt(text, place + 1, 4) - LONG_ZERO : digit - SHORT_ZERO;
    if (digit === LONG) place += 4;
    delays.push(delay);
  }
  return { firstCall: numberAt(text, 0, 3), delays };
}

export const packForecast = ({ own, next }: Forecast): string =>
  next ? [packDelays(own), packDelays(next), next.tripId].join(' ') : packDelays(own);

export function unpackForecast(text: string): Forecast {
  const [own = '', next, ...tripId] = text.split(' ');
  return { own: unpackDelays(own), ...(next && { next: { ...unpackDelays(next), tripId: tripId.join(' ') } }) };
}

/** When a call from the first of a forecast on is expected. */
export function expectedAt({ planned, dayStart }: Plan, { firstCall, delays }: CallDelays, call: number) {
  const delayAt = (place: number) => delays[2 * (call - firstCall) + place] ?? delays[delays.length - 1] ?? 0;
  return {
    arrival: (dayStart ?? 0) + secondsAt(planned.arrivals, call) + delayAt(0),
    departure: (dayStart ?? 0) + secondsAt(planned.departures, call) + delayAt(1),
  };
}
