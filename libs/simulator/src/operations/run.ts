import type { Mess } from '../mess.ts';
import type { Line } from '../network/network.ts';
import type { Block, PlannedTrip, ServiceDay } from './schedule.ts';

export interface Conditions extends PlannedTrip {
  seed: number;
  line: Line;
  day: ServiceDay;
  /** Its line's, its vehicle's and its own. */
  mess: Mess;
  plannedStart: number;
  /** When it really left. */
  start: number;
  /** How hard the day's rush hours bite. */
  rush: number;
}

/** One trip on one day. Its calls are not kept, as `drive` gives them again for less than they cost to hold. */
export interface Run extends Conditions {
  block: Block;
  cancelled: boolean;
  /** When it reaches its last stop; for a cancelled run, when it should have. */
  end: number;
  /** The vehicle is signed on to the run from this instant, and until just before `signOff`. */
  signOn: number;
  signOff: number;
  /** A spare vehicle takes over on reaching the stop with this index. */
  swapIndex: number | null;
  /** The runs that its vehicle makes straight before and after. */
  previous: Run | null;
  next: Run | null;
  /** When its vehicle's positions stop naming the previous run. */
  namedFrom: number;
  /** For a run that is extra to the timetable, the one that it relieves. */
  original: Run | null;
}
