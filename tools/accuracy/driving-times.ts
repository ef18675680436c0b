import type { MessKind, TrueVisit } from '@linepulse/simulator';
import { meanOf } from './figures.ts';
import { has, type Pair } from './score.ts';

const SEQUENCE_STEP = 10;

type Times = Pick<TrueVisit, 'actualArrival' | 'actualDeparture'>;

const between = (from: number | null | undefined, to: number | null | undefined): number[] =>
  from && to ? [to - from] : [];
const driven = (from?: Times, to?: Times) => between(from?.actualDeparture, to?.actualArrival);
const stood = (visit?: Times) => between(visit?.actualArrival, visit?.actualDeparture);

/** Mean seconds, on the lines of one kind. The truth is over every stretch driven, so that gaps which lean one way show. */
export function drivingTimesOf(pairs: Pair[], kind: MessKind) {
  const ofKind = pairs.filter(({ truth }) => has(truth, kind));
  const stretches = ofKind.flatMap((from, index) => {
    const to = ofKind[index + 1];
    const isNext = to?.truth.tripId === from.truth.tripId && to.truth.sequence === from.truth.sequence + SEQUENCE_STEP;
    return isNext && to.truth.startTime === from.truth.startTime ? { from, to } : [];
  });
  const real = stretches.flatMap(({ from, to }) => driven(from.truth, to.truth));
  const seen = stretches.flatMap(({ from, to }) => driven(from.seen, to.seen));
  return {
    found: (100 * seen.length) / real.length,
    planned: meanOf(stretches.map(({ from, to }) => to.truth.plannedArrival - from.truth.plannedDeparture)),
    real: meanOf(real),
    seen: meanOf(seen),
    /** In per cent. */
    error: 100 * (meanOf(seen) / meanOf(real) - 1),
    reallyStood: meanOf(ofKind.flatMap(({ truth }) => stood(truth))),
    seenStood: meanOf(ofKind.flatMap(({ seen }) => stood(seen))),
  };
}
