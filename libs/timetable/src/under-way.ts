import { at } from '@linepulse/base';
import { addDays, floorTo, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import type { Timetable } from './timetable.ts';

// Every feed of a network asks the same question at every poll.
const lastAnswers = new WeakMap<Timetable, { minute: number; indexes: number[] }>();

/** The trips planned to be under way. */
function tripsUnderWay(timetable: Timetable, time: number): number[] {
  const minute = floorTo(time, MINUTE);
  const last = lastAnswers.get(timetable);
  if (last?.minute === minute) return last.indexes;
  const onDay = (serviceDate: string) => {
    const seconds = minute - serviceDayStart(serviceDate, timetable.timeZone);
    return timetable.indexesUnderWay(serviceDate, seconds, seconds + MINUTE);
  };
  const today = localDate(minute, timetable.timeZone);
  const yesterdays = new Set(onDay(addDays(today, -1)));
  const indexes = onDay(today)
    .filter((index) => !yesterdays.has(index))
    .concat([...yesterdays]);
  lastAnswers.set(timetable, { minute, indexes });
  return indexes;
}

/** How many trips are planned to be under way. Null where the timetable cannot tell, as on a day that it lacks. */
export function countUnderWay(timetable: Timetable | undefined, time: number): number | null {
  if (!timetable?.stopTimeCount || !timetable.dates) return null;
  const today = localDate(time, timetable.timeZone);
  return today < timetable.dates.first || today > timetable.dates.last ? null : tripsUnderWay(timetable, time).length;
}

/** Ticks off the trips that a feed names, to compare them with those planned to be under way. */
export class RollCall {
  /** Whether the feed has spoken of any trip or vehicle. */
  isAnswered = false;
  /** A bit for each trip of the timetable. */
  readonly #ticks: Uint8Array;

  constructor(
    private readonly timetable: Timetable,
    private readonly time: number,
  ) {
    this.#ticks = new Uint8Array(Math.ceil(timetable.tripCount / 8));
  }

  answer(tripId: string | null): void {
    this.isAnswered = true;
    const index = tripId === null ? undefined : this.timetable.indexOfTrip(tripId);
    if (index !== undefined) this.#ticks[index >> 3] = at(this.#ticks, index >> 3) | (1 << (index & 7));
  }

  /** Null when no trip is planned. */
  get share(): number | null {
    const planned = tripsUnderWay(this.timetable, this.time);
    const answered = planned.reduce((sum, index) => sum + ((at(this.#ticks, index >> 3) >> (index & 7)) & 1), 0);
    return planned.length === 0 ? null : answered / planned.length;
  }
}

/** The share of the trips planned to be under way that a feed names. Null when none is planned. */
export function plannedShare(timetable: Timetable, time: number, namedTripIds: Iterable<string | null>): number | null {
  const rollCall = new RollCall(timetable, time);
  for (const tripId of namedTripIds) rollCall.answer(tripId);
  return rollCall.share;
}
