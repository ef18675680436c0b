import { AS_IS, fields, listOf, orNull, Records, unstored } from '@linepulse/base';
import { packingOf, TRIP_INSTANCE, type TripInstance } from '@linepulse/model';
import type { Plan } from '@linepulse/timetable';
import type { Route } from './geometry/route.ts';
import type { Crossing, TripPlace } from './results.ts';

/** A trip's plan, and the way that it takes. */
export interface Course {
  plan: Plan;
  route: Route;
}

/** A trip that a vehicle has lately named, or been given. */
export interface Run {
  /** Counts up with each of the vehicle's runs. */
  id: number;
  trip: TripInstance;
  isInferred: boolean;
  /** The time of the last fix that named it. */
  namedAt: number;
  /** Spares a lookup. */
  course: Course | null;
}

export interface Fix {
  time: number;
  lat: number;
  lon: number;
  speed: number | null;
  bearing: number | null;
  /** The run that it names, and the call of that run. */
  run: number | null;
  call: number | null;
  isStopped: boolean;
}

/** Where a vehicle last was on a route. */
export interface Anchor {
  run: number;
  metres: number;
  time: number;
  /** Where it joined the run. */
  joinedAt: number;
}

/** One account of the fixes that are not yet settled. */
export interface Hypothesis {
  /** The negative logarithm of how likely it is, beside the best. */
  cost: number;
  anchor: Anchor | null;
  /** For each fix, the anchor that it makes; null where it is off the route. */
  path: (Anchor | null)[];
}

/** How far the settled fixes have brought a vehicle on a run. */
export interface Progress {
  run: number;
  metres: number;
  time: number;
  /** The call where it stands, or else the one ahead. Past the last, the run is over. */
  call: number;
  isAt: boolean;
  /** At the stop where it stands, if that was seen. */
  arrival: Crossing | null;
  /** The first departure, held back until the vehicle has left the terminus for good. */
  start: Crossing | null;
  isHalted: boolean;
  /** When it came to the spot where it is. */
  stillSince: number;
  /** Whether it has been off the route since. */
  hasStrayed: boolean;
  /** When this lap began, where the laps of a frequency trip have one name. */
  lap: number | null;
}

/** How far a vehicle has come by the stops that it names. */
export interface NamedProgress {
  trip: TripInstance;
  stop: string | null;
  sequence: number | null;
  noticedAt: number | null;
  /** The index in the plan, if there is one. */
  call: number | null;
  isAt: boolean;
  lat: number | null;
  lon: number | null;
  time: number;
  arrival: Crossing | null;
  /** When it left the stop before, if that was seen. */
  leftAt: number | null;
  /** Whether the last fix named an earlier stop. */
  isDoubted: boolean;
}

/** What a vehicle has shown of its speed. */
export interface Driving {
  /** Fading sums. */
  metres: number;
  seconds: number;
  /** By what share its speed has lately differed from one fix to the next. */
  unevenness: number;
}

/** All that is known of one vehicle. */
export interface Track {
  vehicleId: string;
  /** The last fix that was looked at: its time, and what it said. */
  time: number;
  tripKey: string | null;
  stop: string | null;
  isStopped: boolean;
  /** Whether what it left open has been told. */
  isSilent: boolean;
  /** The trip on which it was last placed. */
  placedOn: string | null;
  /** Rises with each fix whose coordinates contradict its stop status, and falls with each that agrees. */
  contradictions: number;
  runs: Run[];
  /** The last fix that is settled, and where the vehicle then last was on a route. */
  settled: Fix | null;
  root: Anchor | null;
  fixes: Fix[];
  /** The best first. */
  hypotheses: Hypothesis[];
  progress: Progress | null;
  driving: Driving;
  /** Learnt from nothing beside it, to take its place. */
  relearnt: Driving | null;
  named: NamedProgress | null;
}

/** The vehicle that speaks for a trip. */
export interface Lead {
  vehicleId: string;
  time: number;
  /** How far it has come, in any rising measure, and when that last rose. */
  reached: number;
  advancedAt: number;
  /** Whether it has been seen to drive on the trip. */
  isRunning: boolean;
  /** Its last place, where the trip has a plan. */
  place: TripPlace | null;
  /** Whether that place has been taken back. */
  isLost: boolean;
}

const TRIP = packingOf(TRIP_INSTANCE);
const ANCHOR = orNull(fields<Anchor>({ run: AS_IS, metres: AS_IS, time: AS_IS, joinedAt: AS_IS }));

const FIX = fields<Fix>({
  time: AS_IS,
  lat: AS_IS,
  lon: AS_IS,
  speed: AS_IS,
  bearing: AS_IS,
  run: AS_IS,
  call: AS_IS,
  isStopped: AS_IS,
});

const PROGRESS = fields<Progress>({
  run: AS_IS,
  metres: AS_IS,
  time: AS_IS,
  call: AS_IS,
  isAt: AS_IS,
  arrival: AS_IS,
  start: AS_IS,
  isHalted: AS_IS,
  stillSince: AS_IS,
  hasStrayed: AS_IS,
  lap: AS_IS,
});

const DRIVING = fields<Driving>({ metres: AS_IS, seconds: AS_IS, unevenness: AS_IS });
const TRACK = fields<Track>({
  vehicleId: AS_IS,
  time: AS_IS,
  tripKey: AS_IS,
  stop: AS_IS,
  isStopped: AS_IS,
  isSilent: AS_IS,
  placedOn: AS_IS,
  contradictions: AS_IS,
  runs: listOf(fields<Run>({ id: AS_IS, trip: TRIP, isInferred: AS_IS, namedAt: AS_IS, course: unstored(null) })),
  settled: orNull(FIX),
  root: ANCHOR,
  fixes: listOf(FIX),
  hypotheses: listOf(fields<Hypothesis>({ cost: AS_IS, anchor: ANCHOR, path: listOf(ANCHOR) })),
  progress: orNull(PROGRESS),
  driving: DRIVING,
  relearnt: orNull(DRIVING),
  named: AS_IS,
});

const PLACE = fields<TripPlace>({
  trip: TRIP,
  isInferred: AS_IS,
  vehicleId: AS_IS,
  time: AS_IS,
  nextCall: AS_IS,
  stop: AS_IS,
  station: AS_IS,
  isAtStop: AS_IS,
  metres: AS_IS,
  isWaiting: AS_IS,
  isFinished: AS_IS,
  delay: AS_IS,
  plannedStart: AS_IS,
});

const LEAD = fields<Lead>({
  vehicleId: AS_IS,
  time: AS_IS,
  reached: AS_IS,
  advancedAt: AS_IS,
  isRunning: AS_IS,
  place: orNull(PLACE),
  isLost: AS_IS,
});

/** One feed's tables. They are stored under these names. */
export const newTrackerState = () => ({
  /** By vehicle. */
  tracks: new Records(TRACK),
  /** By trip. */
  leads: new Records(LEAD),
});
export type TrackerState = ReturnType<typeof newTrackerState>;

export const noDriving = (): Driving => ({ metres: 0, seconds: 0, unevenness: 0 });

export const newTrack = (vehicleId: string): Track => ({
  vehicleId,
  time: 0,
  tripKey: null,
  stop: null,
  isStopped: false,
  isSilent: false,
  placedOn: null,
  contradictions: 0,
  runs: [],
  settled: null,
  root: null,
  fixes: [],
  hypotheses: [{ cost: 0, anchor: null, path: [] }],
  progress: null,
  driving: noDriving(),
  relearnt: null,
  named: null,
});

export const copyOfTrack = (track: Track): Track => TRACK.unpack(JSON.parse(JSON.stringify(TRACK.pack(track))), '');

export const lastFixOf = ({ fixes, settled }: Track): Fix | null => fixes[fixes.length - 1] ?? settled;

/** A run whose course has been looked up. */
export type KnownRun = Run & { course: Course };

export function runOf({ runs }: Track, id: number | null | undefined): KnownRun | undefined {
  for (const run of runs) if (run.id === id && run.course) return run as KnownRun;
  return undefined;
}
