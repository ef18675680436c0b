import { at } from '@linepulse/base';
import { VISIT_SOURCES } from '@linepulse/model';
import { BRIEF_STOP_SECONDS, bestCandidates, type Candidate, type Span, settleCalls } from '@linepulse/observing';

/** What of a candidate bears on its call's times, as briefly as JSON holds it. Times count from the trip's opening. */
export type Word = [
  stop: string | null,
  sequence: number | null,
  noticedAt: number | null,
  source: number,
  saidAt: number,
  arrival: number | null,
  departure: number | null,
  flags: number,
  /** 0 where it is the stop. */
  station: string | null | 0,
  arrivalSpan?: Span | null,
  departureSpan?: Span | null,
];

enum Flag {
  skipped = 1,
  first = 2,
  last = 4,
  timetabled = 8,
  longWait = 16,
}

/** Several for each stop of the longest trips. */
const MAX_WORDS = 4_000;

const moved = (time: number | null, seconds: number) => (time === null ? null : time + seconds);

function wordOf(visit: Candidate, origin: number): Word {
  const { stop, station, plannedArrival, plannedDeparture, arrivalSpan, departureSpan } = visit;
  const plannedWait = plannedArrival === null || plannedDeparture === null ? 0 : plannedDeparture - plannedArrival;
  const flags =
    (visit.skipped ? Flag.skipped : 0) |
    (visit.isFirst ? Flag.first : 0) |
    (visit.isLast ? Flag.last : 0) |
    (visit.timing === null ? 0 : Flag.timetabled) |
    (plannedWait > BRIEF_STOP_SECONDS ? Flag.longWait : 0);
  const word: Word = [
    stop,
    visit.sequence,
    visit.noticedAt,
    VISIT_SOURCES.indexOf(visit.source),
    visit.saidAt - origin,
    moved(visit.actualArrival, -origin),
    moved(visit.actualDeparture, -origin),
    flags,
    station === stop ? 0 : station,
  ];
  if (arrivalSpan ?? departureSpan) word.push(arrivalSpan ?? null, departureSpan ?? null);
  return word;
}

/** A later word from the same source, with every time that the earlier had, leaves nothing of it. */
const replaces = (later: Word, earlier: Word): boolean =>
  later[0] === earlier[0] &&
  later[1] === earlier[1] &&
  later[2] === earlier[2] &&
  later[3] === earlier[3] &&
  later[4] > earlier[4] &&
  (earlier[5] ?? earlier[6]) !== null &&
  (earlier[5] === null || later[5] !== null) &&
  (earlier[6] === null || later[6] !== null);

export function addWord(words: Word[], visit: Candidate, origin: number): void {
  const word = wordOf(visit, origin);
  // A last prediction is seldom given twice, and a word too many changes nothing.
  const earlier = visit.source === 'prediction' ? -1 : words.findLastIndex((other) => replaces(word, other));
  if (earlier >= 0) words[earlier] = word;
  else if (words.length < MAX_WORDS) words.push(word);
}

function candidateOf(word: Word, origin: number): Candidate {
  const [stop, sequence, noticedAt, source, saidAt, arrival, departure, flags, station, arrivalSpan, departureSpan] =
    word;
  return {
    stop,
    station: station === 0 ? stop : station,
    sequence,
    noticedAt,
    source: at(VISIT_SOURCES, source),
    saidAt: saidAt + origin,
    actualArrival: moved(arrival, origin),
    actualDeparture: moved(departure, origin),
    arrivalSpan: arrivalSpan ?? undefined,
    departureSpan: departureSpan ?? undefined,
    skipped: (flags & Flag.skipped) > 0,
    isFirst: (flags & Flag.first) > 0,
    isLast: (flags & Flag.last) > 0,
    // Of the plan it keeps only whether there is one, and whether it has a long wait.
    timing: flags & Flag.timetabled ? 'exact' : null,
    plannedArrival: flags & Flag.longWait ? 0 : null,
    plannedDeparture: null,
    vehicleId: null,
    precision: null,
    occupancy: null,
    occupancyPercent: null,
  };
}

/** The trip's visits, as the record of visits has them. */
export const visitsFrom = (words: Word[], origin: number): Candidate[] =>
  settleCalls(bestCandidates(words.map((word) => candidateOf(word, origin))));

/** The time to score a prediction against. A last prediction would only be compared with itself. */
export function truthOf(visit: Candidate | undefined, isDeparture: boolean): number | null {
  if (!visit || visit.source === 'prediction') return null;
  if (isDeparture && !visit.isLast) return visit.actualDeparture;
  const isBrief = visit.plannedArrival === null;
  return visit.actualArrival ?? (isBrief ? visit.actualDeparture : null);
}
