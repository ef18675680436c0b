import { at } from '@linepulse/base';
import { OCCUPANCIES, VISIT_SOURCES } from '@linepulse/model';
import { bestFirst, type Candidate, type Span } from '@linepulse/observing';

// What the feeds said of a trip's calls, in a tenth of the room that objects take. Times count from a given one.

type Value = number | null;
export type PackedWord = [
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

/** A word shares these with its visit. */
const OF_THE_CALL = [
  'stop',
  'sequence',
  'noticedAt',
  'station',
  'plannedArrival',
  'plannedDeparture',
  'timing',
  'isFirst',
  'isLast',
] as const;

const moved = (time: Value, seconds: number): Value => (time === null ? null : time + seconds);
const movedSpan = (span: Span | null | undefined, seconds: number): Span | undefined =>
  span ? [span[0] + seconds, span[1] + seconds, span[2]] : undefined;

/** Null if a word has no visit that names and plans the call as it does. */
export function packWords(words: Candidate[], visits: Candidate[], since: number): PackedWord[] | null {
  const placed = words.map((word) => ({
    word,
    index: visits.findIndex(
      (visit) => visit.stop === word.stop && OF_THE_CALL.every((field) => visit[field] === word[field]),
    ),
  }));
  if (placed.some(({ index }) => index < 0)) return null;
  return placed
    .sort((a, b) => a.index - b.index || bestFirst(a.word, b.word))
    .map(({ word, index }) => [
      index,
      VISIT_SOURCES.indexOf(word.source),
      word.saidAt - since,
      moved(word.actualArrival, -since),
      moved(word.actualDeparture, -since),
      movedSpan(word.arrivalSpan, -since) ?? null,
      movedSpan(word.departureSpan, -since) ?? null,
      word.precision ?? null,
      word.vehicleId,
      Number(word.skipped),
      word.occupancy ? OCCUPANCIES.indexOf(word.occupancy) : null,
      word.occupancyPercent ?? null,
    ]);
}

export const unpackWords = (words: PackedWord[], visits: Candidate[], since: number): Candidate[] =>
  words.map(([index, source, saidAt, arrival, departure, arrivalSpan, departureSpan, ...rest]) => {
    const [precision, vehicleId, skipped, occupancy, occupancyPercent] = rest;
    return {
      ...at(visits, index),
      source: at(VISIT_SOURCES, source),
      saidAt: since + saidAt,
      actualArrival: moved(arrival, since),
      actualDeparture: moved(departure, since),
      arrivalSpan: movedSpan(arrivalSpan, since),
      departureSpan: movedSpan(departureSpan, since),
      precision,
      vehicleId,
      skipped: skipped === 1,
      occupancy: OCCUPANCIES[occupancy ?? -1] ?? null,
      occupancyPercent,
    };
  });
