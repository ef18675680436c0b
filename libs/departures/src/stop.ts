import { contradicts, isWithdrawn } from '@linepulse/model';
import { stationOf } from '@linepulse/timetable';
import { type Departure, departureOf, headwayOf } from './calls.ts';
import type { Outlook } from './outlook.ts';
import { type Run, scheduledRunsAt } from './run.ts';

/** Whether a feed has spoken for one of the timetable's runs. */
function isSpokenFor(outlook: Outlook, { trip, plan }: Run): boolean {
  const words = outlook.wordsOn(trip).map((word) => word.trip);
  if (plan?.dayStart === null)
    return words.some((word) => word.startTime !== null && (isWithdrawn(word) || word.status === 'finished'));
  // A run of a frequency trip is known only by its start.
  return words.some((word) => trip.startTime === null || word.startTime !== null);
}

/** Whether a scheduled call is one that a feed tells of under another name. */
function isCoveredBy(live: Departure, scheduled: Departure): boolean {
  const [one, other] = [live.run, scheduled.run];
  if (other.plan?.dayStart === null) {
    // Vehicles that keep a headway do not start when the template does, which stands only for the time after theirs.
    if (one.plan?.planned !== other.plan.planned || live.call.call !== scheduled.call.call) return false;
    if (live.status !== 'predicted' || live.expectedTime === null) return false;
    const isSoonAfter = (scheduled.expectedTime ?? 0) < live.expectedTime + (headwayOf(other) ?? 0) / 2;
    return isSoonAfter || (one.trip.startTime === other.trip.startTime && !contradicts(one.trip, other.trip));
  }
  // While one timetable replaces another, a feed may still use the old ids.
  const isOfAnother = one.plan !== null && one.plan.timetable !== other.plan?.timetable;
  return (
    isOfAnother &&
    one.trip.line === other.trip.line &&
    live.stop === scheduled.stop &&
    live.plannedTime === scheduled.plannedTime
  );
}

/** The calls still ahead at any stop of a station, up to and including an instant. In no order. */
export function departuresAt(outlook: Outlook, station: string, until: number): Departure[] {
  const { timetables, now } = outlook;
  const isHere = (stop: string | null) => stop !== null && stationOf(stop, timetables) === station;
  const callsHere = (run: Run) =>
    run.calls.flatMap((call, place) =>
      isHere(call.stop) || isHere(call.assignedStop) ? departureOf(run, call, place, now) : [],
    );
  const isDue = ({ expectedTime, isBehind }: Departure) => !isBehind && expectedTime !== null && expectedTime <= until;
  // The template speaks for the calls of a headway trip that the feed has no time for.
  const live = outlook
    .runsAt(station)
    .flatMap(callsHere)
    .filter(({ run, status }) => status !== 'scheduled' || run.plan?.dayStart !== null);
  const scheduled = scheduledRunsAt(station, now, until, timetables)
    .filter((run) => !isSpokenFor(outlook, run))
    .flatMap(callsHere)
    .filter((call) => isDue(call) && !live.some((other) => isCoveredBy(other, call)));
  return [...live.filter(isDue), ...scheduled];
}
