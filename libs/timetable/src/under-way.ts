import { addDays, floorTo, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import type { Timetable } from './timetable.ts';

// Every feed of a network asks the same question at every poll.
const lastAnswers = new WeakMap<Timetable, { minute: number; places: Map<string | null, number> }>();

/** The trips planned to be under way, numbered. */
function tripsUnderWay(timetable: Timetable, time: number): Map<string | null, number> {
  const minute = floorTo(time, MINUTE);
  const last = lastAnswers.get(timetable);
  if (last?.minute === minute) return last.places;
  const places = new Map<string | null, number>();
  const today = localDate(minute, timetable.timeZone);
  for (const serviceDate of [addDays(today, -1), today]) {
    const seconds = minute - serviceDayStart(serviceDate, timetable.timeZone);
    for (const id of timetable.tripIdsUnderWay(serviceDate, seconds, seconds + MINUTE)) {
      if (!places.has(id)) places.set(id, places.size);
    }
  }
  lastAnswers.set(timetable, { minute, places });
  return places;
}

/** Ticks off the trips that a feed names among those planned to be under way. */
export class RollCall {
  /** Whether the feed has spoken of any trip or vehicle. */
  isAnswered = false;
  readonly #places: Map<string | null, number>;
  readonly #ticks: Uint8Array;

  constructor(timetable: Timetable, time: number) {
    this.#places = tripsUnderWay(timetable, time);
    this.#ticks = new Uint8Array(this.#places.size);
  }

  answer(tripId: string | null): void {
    this.isAnswered = true;
    const place = this.#places.get(tripId);
    if (place !== undefined) this.#ticks[place] = 1;
  }

  /** Null when no trip is planned. */
  get share(): number | null {
    return this.#ticks.length === 0 ? null : this.#ticks.reduce((sum, tick) => sum + tick, 0) / this.#ticks.length;
  }
}

/** The share of the trips planned to be under way that a feed names. Null when none is planned. */
export function plannedShare(timetable: Timetable, time: number, namedTripIds: Iterable<string | null>): number | null {
  const rollCall = new RollCall(timetable, time);
  for (const tripId of namedTripIds) rollCall.answer(tripId);
  return rollCall.share;
}
