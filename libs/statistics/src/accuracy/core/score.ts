import { at, getOrCreate, hashText } from '@linepulse/base';
import {
  digitsOf,
  localDate,
  localHour,
  MINUTE,
  type PredictionSource,
  type SampledStop,
  sampledStopsIn,
} from '@linepulse/model';
import { type Candidate, type Coverage, type Stretch, timeOf } from '@linepulse/observing';
import { type Plan, planOf, type Surroundings, stationOf } from '@linepulse/timetable';
import { COVERED_SLOT, scoredSlot, unscoredSlot } from './benchmark.ts';
import { COVERED_WITHIN_SECONDS, forPlannedCalls, plannedSecondsOf } from './coverage.ts';
import { readLog } from './log.ts';
import type { OpenTrip, Said } from './state.ts';
import type { Sweep } from './sweep.ts';
import { truthOf, visitsFrom } from './truth.ts';

/** What one call adds to the counts: its scored samples, or its unscored ones, or that it was covered. */
export type Mark = [
  /** Names it within its trip, so that it is counted once however often it comes. */
  id: number,
  station: string | null,
  hour: number,
  /** When the call was made, or was due. */
  time: number,
  /** A digit for each count that goes up. */
  slots: string,
];

/** How one source did on one trip. */
export interface TripScore {
  feed: string;
  source: PredictionSource;
  key: string;
  serviceDate: string;
  line: string | null;
  direction: number | null;
  marks: Mark[];
  /** When its feed was watched, from just before the trip was first told of until it was over. */
  heard: Stretch[];
  /** Whether that was all the time. */
  isWhole: boolean;
}

/** Predictions are sampled once a minute, so a trip that is met this soon after a start may have been told of before. */
const UNSURE_START_SECONDS = 2 * MINUTE;

function hearingOf({ openedAt, dueAt }: OpenTrip, watched: Coverage | undefined): Pick<TripScore, 'heard' | 'isWhole'> {
  const since = openedAt - UNSURE_START_SECONDS;
  return { heard: watched?.within(since, dueAt) ?? [], isWhole: watched?.holds(since, dueAt) ?? false };
}

const KINDS = ['scored', 'unscored', 'covered'] as const;
/** Small enough for an integer column. */
const idOf = (call: number, kind: (typeof KINDS)[number]): number =>
  (call % 2 ** 29) * KINDS.length + KINDS.indexOf(kind);

/** Whether the marks with these ids make one needless. A run that lacked a call's truth adds nothing to one that had it. */
export const isCounted = (id: number, counted: ReadonlySet<number>): boolean =>
  counted.has(id) || (KINDS[id % KINDS.length] === 'unscored' && counted.has(id - 1));

export const scoredCount = (marks: Mark[]): number =>
  marks.filter(([id]) => KINDS[id % KINDS.length] === 'scored').length;

function addSample(mark: Mark, time: number, aheadSeconds: number, actual: number | null): void {
  const slot = actual === null ? unscoredSlot(aheadSeconds) : scoredSlot(time, time + aheadSeconds, actual);
  if (slot !== null) mark[4] += digitsOf(slot, 1);
  mark[3] = actual ?? time + aheadSeconds;
}

function timetabledMarks(open: OpenTrip, said: Said, visits: Candidate[], plan: Plan, watched: Coverage | undefined) {
  const { planned, timetable } = plan;
  const { stops, sequences } = planned.pattern;
  const dayStart = plan.dayStart ?? 0;
  const bySequence = new Map(visits.map((visit) => [visit.sequence, visit]));
  const truths = sequences.map((sequence, call) => truthOf(bySequence.get(sequence), call === 0));
  const times = sequences.map((_, call) => dayStart + plannedSecondsOf(planned, call));
  const markOf = (call: number, kind: (typeof KINDS)[number], slots = ''): Mark => {
    const time = at(times, call);
    return [idOf(at(sequences, call), kind), at(stops, call).station, localHour(time, timetable.timeZone), time, slots];
  };
  const marks = truths.map((actual, call) => markOf(call, actual === null ? 'unscored' : 'scored'));
  const isCovered = sequences.map((sequence) => said.isCancelled || said.skipped.includes(sequence));
  readLog(open, said, (call, time, aheadSeconds, hasVehicle) => {
    const mark = marks[call];
    if (!mark) return;
    addSample(mark, time, aheadSeconds, truths[call] ?? null);
    if (hasVehicle && Math.abs((times[call] ?? 0) - time) <= COVERED_WITHIN_SECONDS) isCovered[call] = true;
  });
  const { added, serviceDate } = said.trip;
  if (watched && !added && serviceDate !== null && timetable.runsOn(planned, serviceDate)) {
    forPlannedCalls(planned, dayStart, watched, (call) => {
      if (isCovered[call]) marks.push(markOf(call, 'covered', digitsOf(COVERED_SLOT, 1)));
    });
  }
  return marks;
}

/** The visits that a feed may mean. Some feeds number whichever stop comes next 0 or 1, which tells nothing. */
function visitsNamed(visits: Candidate[], [stop, sequence]: SampledStop, station: string | null): Candidate[] {
  const numbered = sequence === null ? [] : visits.filter((visit) => visit.sequence === sequence);
  if (stop === null) return numbered;
  const isHere = (visit: Candidate) => visit.stop === stop || visit.station === station;
  if (numbered.some(isHere)) return numbered.filter(isHere);
  return visits.filter((visit) => isHere(visit) && ((sequence ?? 0) <= 1 || (visit.sequence ?? 0) <= 1));
}

function nearestTo(time: number, visits: Candidate[]): Candidate {
  const gap = (visit: Candidate) => Math.abs((timeOf(visit) ?? visit.saidAt) - time);
  return visits.reduce((best, other) => (gap(best) <= gap(other) ? best : other));
}

/** Where a trip with no plan calls at a stop several times, a prediction is of the visit nearest to it. */
function feedAloneMarks(open: OpenTrip, said: Said, visits: Candidate[], around: Surroundings): Mark[] {
  const byName = new Map<
    string,
    { named: SampledStop; station: string | null; meant: Candidate[]; marks: Map<number | null, Mark> }
  >();
  const calls = sampledStopsIn(said.stops).map((named) =>
    getOrCreate(byName, JSON.stringify(named), () => {
      const station = named[0] === null ? null : stationOf(named[0], around);
      return { named, station, meant: visitsNamed(visits, named, station), marks: new Map() };
    }),
  );
  readLog(open, said, (call, time, aheadSeconds) => {
    const { named, station, meant, marks } = at(calls, call);
    const visit = meant.length > 1 ? nearestTo(time + aheadSeconds, meant) : meant[0];
    const actual = truthOf(visit, named[2]);
    let mark = marks.get(actual);
    if (!mark) {
      const id = idOf(hashText(`${named} ${meant.length > 1 ? actual : ''}`), actual === null ? 'unscored' : 'scored');
      mark = [id, station ?? visit?.station ?? null, 0, 0, ''];
      marks.set(actual, mark);
    }
    addSample(mark, time, aheadSeconds, actual);
  });
  const marks = [...byName.values()].flatMap((call) => [...call.marks.values()]);
  for (const mark of marks) mark[2] = localHour(mark[3], around.timeZone);
  return marks;
}

/** Scores what each source said of the trips that are over. */
export function scoreTrips({ over, watched }: Sweep, around: Surroundings): TripScore[] {
  return over.flatMap((open) => {
    const visits = open.said.length > 0 ? visitsFrom(open.words, open.openedAt) : [];
    return open.said.flatMap((said) => {
      const { feed, source, trip } = said;
      const plan = trip.timetableId === null ? null : planOf(trip, around);
      if (trip.timetableId !== null && !plan) return [];
      const all = plan
        ? timetabledMarks(open, said, visits, plan, watched.get(feed))
        : feedAloneMarks(open, said, visits, around);
      const marks = all.filter((mark) => mark[4] !== '');
      const serviceDate = trip.serviceDate ?? localDate(open.openedAt, around.timeZone);
      const { key, line, direction } = trip;
      return marks.length > 0
        ? [{ feed, source, key, serviceDate, line, direction, marks, ...hearingOf(open, watched.get(feed)) }]
        : [];
    });
  });
}

/** The ids of the timetables that `scoreTrips` will ask for. */
export const timetablesScored = ({ over }: Sweep): string[] => [
  ...new Set(over.flatMap(({ said }) => said.flatMap(({ trip }) => trip.timetableId ?? []))),
];
