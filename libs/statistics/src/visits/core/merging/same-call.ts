import { getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { bestFirst, type Candidate, isInSequence, timeOf } from './trip-record.ts';

/** How far two sources may disagree about one call. */
const SOURCES_AGREE_SECONDS = 10 * MINUTE;
/** One source that names a stop twice within this time has not been round a loop. */
const SHORTEST_LOOP_SECONDS = 2 * MINUTE;

const isFromUpdate = ({ source }: Candidate): boolean => source === 'reported' || source === 'prediction';
const momentOf = (visit: Candidate): number => timeOf(visit) ?? visit.saidAt;

/** How many seconds apart two words may be and still tell of one call; null if they cannot. */
function leewayBetween(a: Candidate, b: Candidate): number | null {
  const isSameKind = a.source === b.source || (isFromUpdate(a) && isFromUpdate(b));
  const isNumbered = a.sequence !== null && b.sequence !== null;
  const isSameNumber = isNumbered && a.sequence === b.sequence;
  if (a.station !== null && b.station !== null && a.station !== b.station) {
    // A change of platform. Some feeds number whichever stop comes next 0 or 1, which tells nothing.
    return isSameNumber && isSameKind && (a.sequence ?? 0) > 1 ? SHORTEST_LOOP_SECONDS : null;
  }
  if ((a.station === null || b.station === null) && !isSameNumber) return null;
  if (a.sequence === b.sequence && a.noticedAt === b.noticedAt) return Number.POSITIVE_INFINITY;
  const isTimetabled = a.timing !== null && b.timing !== null;
  if (isNumbered && !isSameNumber && (isSameKind || isTimetabled)) return null;
  return isSameKind ? SHORTEST_LOOP_SECONDS : SOURCES_AGREE_SECONDS;
}

/** The lower, the likelier that two words tell of one call. */
function gapBetween(a: Candidate, b: Candidate): number {
  const leeway = leewayBetween(a, b);
  if (leeway === Number.POSITIVE_INFINITY) return -1;
  const gap = Math.abs(momentOf(a) - momentOf(b));
  return leeway !== null && gap <= leeway ? gap : Number.POSITIVE_INFINITY;
}

/** The words on one call, best first. */
type Words = [Candidate, ...Candidate[]];

function groupByCall(candidates: Candidate[]): Words[] {
  const calls: Words[] = [];
  const callsAt = new Map<string | number | null, Words[]>();
  for (const candidate of candidates.toSorted(bestFirst)) {
    const places = [candidate.station, candidate.sequence].filter((place) => place !== null);
    let nearest: { words: Words; gap: number } | null = null;
    for (const words of places.flatMap((place) => callsAt.get(place) ?? [])) {
      const gap = Math.min(...words.map((word) => gapBetween(word, candidate)));
      if (gap < (nearest?.gap ?? Number.POSITIVE_INFINITY)) nearest = { words, gap };
    }
    const words: Words = nearest?.words ?? [candidate];
    if (nearest) words.push(candidate);
    else calls.push(words);
    for (const place of places) getOrCreate(callsAt, place, () => []).push(words);
  }
  return calls;
}

function verdictOn(words: Words): Candidate[] {
  const timed = words.find((word) => timeOf(word) !== null);
  const onSkip = words.find((word) => timeOf(word) === null);
  // A vehicle drives past a stop that it skips, so only an event that shows it stopping overrules the feed.
  const hasStopped = timed?.source === 'event' && timed.actualArrival !== timed.actualDeparture;
  const winner = onSkip?.skipped && !hasStopped ? onSkip : timed;
  if (!winner || words.length === 1) return winner ? [winner] : [];
  const known = <Field extends 'stop' | 'station' | 'sequence'>(field: Field) =>
    winner[field] ?? words.find((word) => word[field] !== null)?.[field] ?? null;
  return [{ ...winner, stop: known('stop'), station: known('station'), sequence: known('sequence') }];
}

/** Different numbers are different calls where a timetable, or one kind of source, gives them all. */
const isSettled = (candidates: Candidate[]): boolean =>
  isInSequence(candidates) &&
  candidates.every((visit) => visit.noticedAt === null && (visit.skipped || timeOf(visit) !== null)) &&
  (candidates.every(({ timing }) => timing !== null) || candidates.every(isFromUpdate));

/** One visit for each call, in travel order. */
export function settleCalls(candidates: Candidate[]): Candidate[] {
  if (isSettled(candidates)) return candidates;
  const visits = groupByCall(candidates).flatMap(verdictOn);
  const isNumbered = visits.every(({ sequence, noticedAt }) => sequence !== null && noticedAt === null);
  return visits.sort(
    (a, b) => (isNumbered ? (a.sequence ?? 0) - (b.sequence ?? 0) : 0) || momentOf(a) - momentOf(b) || bestFirst(a, b),
  );
}
