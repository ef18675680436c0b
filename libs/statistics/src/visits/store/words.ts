import { at } from '@linepulse/base';
import { OCCUPANCIES, VISIT_SOURCES } from '@linepulse/model';
import { bestFirst, type Candidate, isSameSlot, type Span } from '@linepulse/observing';

// What the feeds said of a trip's calls, in a tenth of the room that objects take. Times count from a given one.

type Value = number | null;
/** A word that is its visit, but for the spans. */
type BriefWord = [visit: number, arrivalSpan: Span | null, departureSpan: Span | null];

type FullWord = [
  visit: number,
  source: number,
  saidAt: number,
  arrival: Value,
  departure: Value,
  arrivalSpan: Span | null,
  departureSpan: Span | null,
  precision: Value,
  vehicleId: string | null,
  skipped: number,
  occupancy: Value,
  occupancyPercent: Value,
];

export type PackedWord = BriefWord | FullWord;

/** A word shares these with its visit. */
const isOfCall = (word: Candidate, visit: Candidate): boolean =>
  isSameSlot(word, visit) &&
  visit.station === word.station &&
  visit.plannedArrival === word.plannedArrival &&
  visit.plannedDeparture === word.plannedDeparture &&
  visit.timing === word.timing &&
  visit.isFirst === word.isFirst &&
  visit.isLast === word.isLast;

const moved = (time: Value, seconds: number): Value => (time === null ? null : time + seconds);
const movedSpan = (span: Span | null | undefined, seconds: number): Span | undefined =>
  span ? [span[0] + seconds, span[1] + seconds, span[2]] : undefined;

function packWord(word: Candidate, visits: Candidate[], index: number, since: number): PackedWord {
  const arrivalSpan = movedSpan(word.arrivalSpan, -since) ?? null;
  const departureSpan = movedSpan(word.departureSpan, -since) ?? null;
  if (word === visits[index]) return [index, arrivalSpan, departureSpan];
  return [
    index,
    VISIT_SOURCES.indexOf(word.source),
    word.saidAt - since,
    moved(word.actualArrival, -since),
    moved(word.actualDeparture, -since),
    arrivalSpan,
    departureSpan,
    word.precision ?? null,
    word.vehicleId,
    Number(word.skipped),
    word.occupancy ? OCCUPANCIES.indexOf(word.occupancy) : null,
    word.occupancyPercent ?? null,
  ];
}

/** Null if a word has no visit that names and plans the call as it does. */
export function packWords(words: Candidate[], visits: Candidate[], since: number): PackedWord[] | null {
  const placed = words.map((word) => ({ word, index: visits.findIndex((visit) => isOfCall(word, visit)) }));
  if (placed.some(({ index }) => index < 0)) return null;
  return placed
    .sort((a, b) => a.index - b.index || bestFirst(a.word, b.word))
    .map(({ word, index }) => packWord(word, visits, index, since));
}

/** @param visitAt makes a new object each time, which becomes the word */
export const unpackWords = (words: PackedWord[], visitAt: (index: number) => Candidate, since: number): Candidate[] =>
  words.map((packed) => {
    const word = visitAt(packed[0]);
    if (packed.length === 3) {
      word.arrivalSpan = movedSpan(packed[1], since);
      word.departureSpan = movedSpan(packed[2], since);
      return word;
    }
    word.source = at(VISIT_SOURCES, packed[1]);
    word.saidAt = since + packed[2];
    word.actualArrival = moved(packed[3], since);
    word.actualDeparture = moved(packed[4], since);
    word.arrivalSpan = movedSpan(packed[5], since);
    word.departureSpan = movedSpan(packed[6], since);
    word.precision = packed[7];
    word.vehicleId = packed[8];
    word.skipped = packed[9] === 1;
    word.occupancy = OCCUPANCIES[packed[10] ?? -1] ?? null;
    word.occupancyPercent = packed[11];
    return word;
  });
