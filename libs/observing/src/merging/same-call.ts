import { getOrCreate } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { isForward, putInOrder, type SettledTime, settleTime } from './times.ts';
import { bestFirst, type Candidate, hasLoad, hasPlan, isInSequence, timeOf } from './trip-record.ts';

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

/** A call that was made or skipped. */
interface Verdict {
  words: Words;
  /** The best word that agrees. */
  winner: Candidate;
  arrival: SettledTime | null;
  departure: SettledTime | null;
}

function verdictOn(words: Words): Verdict[] {
  const timed = words.find((word) => timeOf(word) !== null);
  const onSkip = words.find((word) => timeOf(word) === null);
  // A vehicle drives past a stop that it skips, so only an event that shows it stopping overrules the feed.
  const hasStopped = timed?.source === 'event' && timed.actualArrival !== timed.actualDeparture;
  if (onSkip?.skipped && !hasStopped) return [{ words, winner: onSkip, arrival: null, departure: null }];
  if (!timed) return [];
  const arrival = settleTime(words, 'actualArrival');
  const departure = settleTime(words, 'actualDeparture');
  // At the last stop a departure only stands in for the arrival.
  const isNeedless = timed.isLast && arrival && departure?.word !== arrival.word;
  return [{ words, winner: timed, arrival, departure: isNeedless ? null : departure }];
}

const known = <Field extends 'stop' | 'station' | 'sequence'>({ winner, words }: Verdict, field: Field) =>
  winner[field] ?? words.find((word) => word[field] !== null)?.[field] ?? null;

function visitOf(verdict: Verdict): Candidate[] {
  const { words, winner, arrival, departure } = verdict;
  const deciding = [departure, arrival].find((each) => typeof each?.time === 'number');
  if (!deciding && !winner.skipped) return [];
  const [actualArrival, actualDeparture] = [arrival?.time ?? null, departure?.time ?? null];
  if (words.length === 1 && actualArrival === winner.actualArrival && actualDeparture === winner.actualDeparture) {
    return [winner];
  }
  const word = deciding?.word ?? winner;
  const { plannedArrival, plannedDeparture, timing } = words.find(hasPlan) ?? winner;
  const { occupancy = null, occupancyPercent = null } = (deciding && words.find(hasLoad)) ?? {};
  return [
    {
      ...winner,
      stop: known(verdict, 'stop'),
      station: known(verdict, 'station'),
      sequence: known(verdict, 'sequence'),
      plannedArrival,
      plannedDeparture,
      timing,
      actualArrival,
      actualDeparture,
      source: word.source,
      precision: deciding?.span?.[2] ?? word.precision,
      vehicleId: winner.vehicleId ?? word.vehicleId,
      occupancy,
      occupancyPercent,
    },
  ];
}

function timesOf(candidates: Candidate[]): (number | null)[] {
  const times: (number | null)[] = [];
  for (const { actualArrival, actualDeparture } of candidates) times.push(actualArrival, actualDeparture);
  return times;
}

/** Different numbers are different calls where a timetable, or one kind of source, gives them all. */
const isSettled = (candidates: Candidate[]): boolean =>
  isInSequence(candidates) &&
  candidates.every((visit) => visit.noticedAt === null && (visit.skipped || timeOf(visit) !== null)) &&
  (candidates.every(({ timing }) => timing !== null) || candidates.every(isFromUpdate)) &&
  isForward(timesOf(candidates));

/** One visit for each call, in travel order, and never backward in time. */
export function settleCalls(candidates: Candidate[]): Candidate[] {
  if (isSettled(candidates)) return candidates;
  const verdicts = groupByCall(candidates).flatMap(verdictOn);
  const sequences = new Set(verdicts.map((each) => (each.winner.noticedAt === null ? known(each, 'sequence') : null)));
  const isNumbered = !sequences.has(null) && sequences.size === verdicts.length;
  const placeOf = (verdict: Verdict) => (isNumbered ? (known(verdict, 'sequence') ?? 0) : 0);
  const timeOfCall = ({ winner, arrival, departure }: Verdict) => (departure ?? arrival)?.time ?? winner.saidAt;
  verdicts.sort((a, b) => placeOf(a) - placeOf(b) || timeOfCall(a) - timeOfCall(b) || bestFirst(a.winner, b.winner));
  putInOrder(verdicts.flatMap(({ arrival, departure }) => [arrival, departure]).filter((each) => each !== null));
  return verdicts.flatMap(visitOf);
}
