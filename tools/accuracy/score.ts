import { MINUTE } from '@linepulse/model';
import type { TrueVisit } from '@linepulse/simulator';
import type { Visit } from '@linepulse/statistics/visits';

export const CLOSE_SECONDS = 20;

/** Shares are in per cent. */
export interface Score {
  /** Stops really served. */
  served: number;
  found: number;
  /** Of those found, how many have every time that they give within 20 s of the truth. */
  close: number;
  /** Visits at stops that the vehicle never came to, or had yet to, and second visits at one call. */
  invented: Visit[];
  /** Visits at stops that the vehicle drove past as skipped, which only a trip update can tell. */
  atSkippedStops: number;
  /** The observed on-time share less the true one, in points. */
  onTimeError: number;
}

/** HFP names a run of a frequency trip by its line and start, with no trip id. */
const nameOf = ({ tripId, line, direction, serviceDate, startTime, sequence }: Visit | TrueVisit): string =>
  [startTime === null ? tripId : [line, direction, startTime], serviceDate, sequence].join(' ');

const percent = (part: unknown[], whole: unknown[]): number => (100 * part.length) / whole.length;

const isClose = (seen: number | null, real: number | null): boolean =>
  seen === null || (real !== null && Math.abs(seen - real) <= CLOSE_SECONDS);

function isOnTime(truth: TrueVisit, { actualArrival, actualDeparture }: Visit | TrueVisit): boolean {
  if (truth.isLast) return (actualArrival ?? 0) - truth.plannedArrival <= 5 * MINUTE;
  const delay = (actualDeparture ?? actualArrival ?? 0) - truth.plannedDeparture;
  return delay >= -MINUTE && delay <= 5 * MINUTE;
}

/**
 * @param expected what happened well inside the span observed
 * @param possible what happened at any time that a visit could be told of
 */
export function score(visits: Visit[], expected: TrueVisit[], possible: TrueVisit[]): Score {
  const isServed = ({ outcome }: TrueVisit) => outcome === 'served';
  const made = visits.filter(({ skipped }) => !skipped);
  const byName = new Map(made.map((visit) => [nameOf(visit), visit]));
  const real = new Set(possible.filter(({ outcome }) => outcome !== 'cancelled').map(nameOf));
  const skipped = new Set(possible.filter(({ outcome }) => outcome === 'skipped').map(nameOf));
  const served = expected.filter(isServed);
  const pairs = served.flatMap((truth) => {
    const seen = byName.get(nameOf(truth));
    return seen ? { truth, seen } : [];
  });
  const close = pairs.filter(
    ({ truth, seen }) =>
      isClose(seen.actualArrival, truth.actualArrival) && isClose(seen.actualDeparture, truth.actualDeparture),
  );
  const isJudged = (truth: TrueVisit) => truth.isTimepoint && truth.startTime === null;
  const [judged, judgedPairs] = [served.filter(isJudged), pairs.filter(({ truth }) => isJudged(truth))];
  const trueShare = percent(
    judged.filter((truth) => isOnTime(truth, truth)),
    judged,
  );
  const seenShare = percent(
    judgedPairs.filter(({ truth, seen }) => isOnTime(truth, seen)),
    judgedPairs,
  );
  return {
    served: served.length,
    found: percent(pairs, served),
    close: percent(close, pairs),
    invented: made.filter((visit) => !real.has(nameOf(visit)) || byName.get(nameOf(visit)) !== visit),
    atSkippedStops: made.filter((visit) => skipped.has(nameOf(visit))).length,
    onTimeError: seenShare - trueShare,
  };
}

export const meetsTargets = ({ found, close, invented, onTimeError }: Score): boolean =>
  found >= 95 && close >= 95 && invented.length === 0 && Math.abs(onTimeError) <= 1;
