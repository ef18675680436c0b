import type { Visit } from '@linepulse/observing';
import type { MessKind, TrueVisit } from '@linepulse/simulator';
import { isOnTime, shareOf } from './figures.ts';

export const CLOSE_SECONDS = 20;
const CLOSE_FIRST_SECONDS = 30;
const FIRST_SEQUENCE = 10;

/** A stop really served, and the visit found for it. */
export interface Pair {
  truth: TrueVisit;
  seen: Visit | undefined;
}

export interface Comparison {
  pairs: Pair[];
  /** Visits at stops that the vehicle never came to, or had yet to, and second visits at one call. */
  invented: { seen: Visit; truth: TrueVisit | undefined }[];
  /** Visits at stops that the vehicle drove past as skipped, which only a trip update can tell. */
  atSkippedStops: number;
}

export const has = (truth: TrueVisit | undefined, kind: MessKind): boolean => truth?.mess?.includes(kind) ?? false;

const byTripId = ({ tripId, serviceDate, sequence }: Visit | TrueVisit) => `${tripId} ${serviceDate} ${sequence}`;
/** The runs of a frequency trip share its id, and HFP names them with none. */
const byStart = ({ line, direction, startTime, serviceDate, sequence }: Visit | TrueVisit) =>
  `${line} ${direction} ${startTime} ${serviceDate} ${sequence}`;

/**
 * @param truths what happened at any time that a visit could be told of, and somewhat later
 * @param span a stop served within it is expected
 * @param endsAt no stop reached after this can have been seen
 */
export function compare(visits: Visit[], truths: TrueVisit[], span: [number, number], endsAt: number): Comparison {
  const byName = new Map(truths.map((truth) => [truth.startTime === null ? byTripId(truth) : byStart(truth), truth]));
  const found = new Map<TrueVisit, Visit>();
  const invented: Comparison['invented'] = [];
  for (const seen of visits) {
    const truth = byName.get(byTripId(seen)) ?? byName.get(byStart(seen));
    // An arrival just after the end may be timed just before it.
    const isReached = (truth?.actualArrival ?? truth?.actualDeparture ?? endsAt) < endsAt + CLOSE_SECONDS;
    const isPassed = truth?.outcome === 'served' || truth?.outcome === 'skipped';
    if (truth && isPassed && isReached && !found.has(truth)) found.set(truth, seen);
    else invented.push({ seen, truth });
  }
  const expected = truths.filter((truth) => {
    const time = truth.actualDeparture ?? truth.actualArrival;
    return time !== null && time >= span[0] && time < span[1];
  });
  return {
    pairs: expected.map((truth) => ({ truth, seen: found.get(truth) })),
    invented,
    atSkippedStops: [...found.keys()].filter(({ outcome }) => outcome === 'skipped').length,
  };
}

const errorOf = (seen: number | null, real: number | null): number =>
  seen === null ? 0 : Math.abs(seen - (real ?? Number.POSITIVE_INFINITY));

/** The larger error of the times that the visit gives. */
const worstErrorOf = (truth: TrueVisit, seen: Visit): number =>
  Math.max(errorOf(seen.actualArrival, truth.actualArrival), errorOf(seen.actualDeparture, truth.actualDeparture));

/** The error of the departure, or of the arrival where the visit has none. */
export const decidingErrorOf = (truth: TrueVisit, seen: Visit): number =>
  seen.actualDeparture === null
    ? errorOf(seen.actualArrival, truth.actualArrival)
    : errorOf(seen.actualDeparture, truth.actualDeparture);

export const foundOf = (pairs: Pair[]) => pairs.flatMap(({ truth, seen }) => (seen ? { truth, seen } : []));

function isPunctual(truth: TrueVisit, { actualArrival, actualDeparture }: Visit | TrueVisit): boolean {
  if (truth.isLast) return isOnTime((actualArrival ?? 0) - truth.plannedArrival, true);
  return isOnTime((actualDeparture ?? actualArrival ?? 0) - truth.plannedDeparture, false);
}

/** Shares are in per cent. */
export function scoreOf(pairs: Pair[]) {
  const judged = pairs.filter(({ truth }) => truth.isTimepoint || has(truth, 'noTimepoints'));
  const trueOnTime = shareOf(judged, ({ truth }) => isPunctual(truth, truth));
  return {
    served: pairs.length,
    found: shareOf(pairs, ({ seen }) => seen !== undefined),
    /** Of those found, how many have every time that they give within 20 s of the truth. */
    close: shareOf(foundOf(pairs), ({ truth, seen }) => worstErrorOf(truth, seen) <= CLOSE_SECONDS),
    /** Of all first departures, found or not. */
    closeFirst: shareOf(
      pairs.filter(({ truth }) => truth.sequence === FIRST_SEQUENCE),
      ({ truth, seen }) => !!seen?.actualDeparture && decidingErrorOf(truth, seen) <= CLOSE_FIRST_SECONDS,
    ),
    trueOnTime,
    /** The observed share on time less the true one, in points. */
    onTimeError: shareOf(foundOf(judged), ({ truth, seen }) => isPunctual(truth, seen)) - trueOnTime,
  };
}
