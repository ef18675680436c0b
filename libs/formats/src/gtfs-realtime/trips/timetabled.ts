import { at } from '@linepulse/base';
import { type PlannedTrip, secondsAt } from '@linepulse/timetable';
import { StopRelationship, type StopUpdate } from '../decode/messages.ts';
import { type Progress, withoutStop } from './progress.ts';

/** A timetabled trip on its day, with what the feed says of each call. */
export interface Run {
  planned: PlannedTrip;
  /** The instant that the planned times count from. */
  dayStart: number;
  updateOfCall: (StopUpdate | undefined)[];
}

const isLastCall = ({ updateOfCall }: Run, call: number): boolean => call === updateOfCall.length - 1;

/** A time outranks a delay, which many feeds leave at 0 or measure against another timetable. */
const eventDelay = (time: number | null, delay: number | null, plannedTime: number): number | null =>
  time === null ? delay : time - plannedTime;

/** The delay that an update itself gives a call. */
export function ownDelay(run: Run, call: number, update: StopUpdate): number | null {
  const { planned, dayStart } = run;
  const arrival = eventDelay(update.arrivalTime, update.arrivalDelay, dayStart + secondsAt(planned.arrivals, call));
  const departure = eventDelay(
    update.departureTime,
    update.departureDelay,
    dayStart + secondsAt(planned.departures, call),
  );
  return isLastCall(run, call) ? (arrival ?? departure) : (departure ?? arrival);
}

function plannedTime(run: Run, call: number): number {
  return run.dayStart + secondsAt(isLastCall(run, call) ? run.planned.arrivals : run.planned.departures, call);
}

function headingFor({ planned, dayStart }: Run, call: number, delay: number, time: number): Progress {
  const { id, station } = at(planned.pattern.stops, call);
  const leavesAt = dayStart + secondsAt(planned.departures, 0) + Math.min(delay, 0);
  return { status: leavesAt > time ? 'upcoming' : 'running', stop: id, station, delay, predictedTime: null };
}

function hasStopDelay(run: Run): boolean {
  return run.updateOfCall.some(
    (update, call) =>
      update !== undefined &&
      update.relationship !== StopRelationship.skipped &&
      update.relationship !== StopRelationship.noData &&
      ownDelay(run, call, update) !== null,
  );
}

/** Carries delays forward along the trip until it reaches a stop that is still to come at `time`. */
export function timetabledProgress(run: Run, tripDelay: number | null, time: number): Progress {
  const fallback = tripDelay === null || hasStopDelay(run) ? null : tripDelay;
  let carried: number | null = fallback;
  let callsAnywhere = false;
  for (let call = 0; call < run.updateOfCall.length; call++) {
    const update = run.updateOfCall[call];
    if (update?.relationship === StopRelationship.skipped) continue;
    callsAnywhere = true;
    if (update?.relationship === StopRelationship.noData) carried = fallback;
    else if (update) carried = ownDelay(run, call, update) ?? carried;
    if (carried !== null && plannedTime(run, call) + carried >= time) return headingFor(run, call, carried, time);
  }
  if (!callsAnywhere) return withoutStop('cancelled');
  return withoutStop(carried === null ? 'unknown' : 'finished');
}
