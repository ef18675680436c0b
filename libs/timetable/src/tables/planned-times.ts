import { at } from '@linepulse/base';
import { DAY, HOUR } from '@linepulse/model';
import { NONE } from '../content.ts';
import type { Timing } from '../timetable.ts';

/** One stop of one trip. A call has both times or, as `NONE`, neither. */
export interface Call {
  stop: number;
  sequence: number;
  arrival: number;
  departure: number;
  /** Null where the timepoint column is blank. */
  timepoint: boolean | null;
  /** As `BoardingColumns` read it. */
  boarding: number;
}

/**
 * A time that is whole days after its neighbours, and between them without those days, is a slip. It would otherwise
 * make the rest of the trip look wrapped. Returns whether there was one.
 */
export function mendDayLate(calls: Call[]): boolean {
  let mended = false;
  let latest = NONE;
  for (const [index, call] of calls.entries()) {
    if (!isTimed(call)) continue;
    const next = latest !== NONE && call.departure - latest >= DAY ? calls.slice(index + 1).find(isTimed) : undefined;
    const withoutDays = (time: number) => (time < latest ? time : latest + ((time - latest) % DAY));
    if (next && withoutDays(call.departure) <= next.arrival && next.arrival < call.departure) {
      call.arrival = withoutDays(call.arrival);
      call.departure = withoutDays(call.departure);
      mended = true;
    }
    latest = call.departure;
  }
  return mended;
}

/**
 * A spreadsheet shows 24:10 as 00:10. Time never runs backward along a trip, so a fall of more than
 * half a day is midnight. Returns whether there was one.
 */
export function unwrapMidnight(calls: Call[]): boolean {
  let wrapped = false;
  let latest = 0;
  const unwrap = (time: number) => {
    const days = time < latest - 12 * HOUR ? Math.round((latest - time) / DAY) : 0;
    wrapped ||= days > 0;
    latest = time + days * DAY;
    return latest;
  };
  for (const call of calls) {
    if (call.arrival === NONE) continue;
    call.arrival = unwrap(call.arrival);
    call.departure = unwrap(call.departure);
  }
  return wrapped;
}

/** The calls from the first with a time to the last: a blank outside them has nothing to lie between. */
export const timedSpan = (calls: Call[]): Call[] =>
  calls.slice(calls.findIndex(isTimed), calls.findLastIndex(isTimed) + 1);

const isTimed = (call: Call) => call.arrival !== NONE;

/** Fills blanks evenly by position, from the departure before them to the arrival after. */
export function interpolate(calls: Call[]): void {
  let before = 0;
  for (const [after, call] of calls.entries()) {
    if (!isTimed(call)) continue;
    for (let blank = before + 1; blank < after; blank++) {
      const from = at(calls, before).departure;
      const time = from + Math.round(((call.arrival - from) * (blank - before)) / (after - before));
      Object.assign(at(calls, blank), { arrival: time, departure: time });
    }
    before = after;
  }
}

export function runsBackward(calls: Call[]): boolean {
  let latest = 0;
  return calls.filter(isTimed).some(({ arrival, departure }) => {
    const backward = arrival < latest || departure < arrival;
    latest = departure;
    return backward;
  });
}

/**
 * A blank timepoint is exact in GTFS, but feeds also leave it blank between the stops that they mark.
 * A timetable that calls every time approximate marks nothing, so all of its times count.
 */
export function timingsAlong(calls: Call[], timetableHasTimepoints: boolean): (call: Call) => Timing {
  const blankIsExact = !calls.some((call) => call.timepoint);
  return (call) => {
    if (!isTimed(call)) return 'interpolated';
    return !timetableHasTimepoints || (call.timepoint ?? blankIsExact) ? 'exact' : 'approximate';
  };
}
