import { addDays, floorTo, localDate, MINUTE, serviceDayStart } from '@linepulse/model';
import type { Timetable } from './timetable.ts';

// Every feed of a network asks the same question at every poll.
const lastAnswers = new WeakMap<Timetable, { minute: number; tripIds: string[] }>();

/** The share of the trips planned to be under way that a feed names. Null when none is planned. */
export function plannedShare(
  timetable: Timetable,
  time: number,
  namedTripIds: ReadonlySet<string | null>,
): number | null {
  const minute = floorTo(time, MINUTE);
  let answer = lastAnswers.get(timetable);
  if (answer?.minute !== minute) {
    const today = localDate(minute, timetable.timeZone);
    const tripIds = [addDays(today, -1), today].flatMap((serviceDate) => {
      const seconds = minute - serviceDayStart(serviceDate, timetable.timeZone);
      return timetable.tripIdsUnderWay(serviceDate, seconds, seconds + MINUTE);
    });
    answer = { minute, tripIds };
    lastAnswers.set(timetable, answer);
  }
  const { tripIds } = answer;
  return tripIds.length === 0 ? null : tripIds.filter((id) => namedTripIds.has(id)).length / tripIds.length;
}
