import { at, compareText, getOrCreate } from '@linepulse/base';
import { VISIT_SOURCES } from '@linepulse/model';
import type { ObservedTrip, StopVisit } from '../visit.ts';

/** One feed's word on one call. Without times and not `skipped`, it takes back a skip. */
export interface Candidate extends StopVisit {
  saidAt: number;
  /** Tells apart the calls at one stop where no sequence does: when this one was first noticed. */
  noticedAt: number | null;
  /** Set on times from positions. */
  arrivalSpan?: Span | undefined;
  departureSpan?: Span | undefined;
}

/** The times of the two fixes between which a stop was reached or left, and how far off the estimate could be. */
export type Span = [after: number, by: number, precision: number];

/** Part or all of what is known of a trip under one name. */
export interface TripRecord extends ObservedTrip {
  /** Whether the service date is part of the name, rather than inferred. */
  isDated: boolean;
  visits: Candidate[];
}

export const timeOf = (visit: StopVisit): number | null => visit.actualDeparture ?? visit.actualArrival;

const contentOf = (visit: Candidate): string =>
  JSON.stringify([
    [visit.actualDeparture, visit.actualArrival, visit.skipped, visit.vehicleId, visit.station],
    [visit.plannedDeparture, visit.plannedArrival, visit.timing, visit.isFirst, visit.isLast],
    [visit.precision, visit.arrivalSpan, visit.departureSpan, visit.occupancy, visit.occupancyPercent],
  ]);

const nameOfCall = (visit: Candidate): string => JSON.stringify([visit.stop, visit.sequence, visit.noticedAt]);

/** The best source, then the later word. The rest only makes the order total, so that no tie depends on chance. */
export const bestFirst = (a: Candidate, b: Candidate): number =>
  VISIT_SOURCES.indexOf(a.source) - VISIT_SOURCES.indexOf(b.source) ||
  b.saidAt - a.saidAt ||
  compareText(contentOf(a), contentOf(b)) ||
  compareText(nameOfCall(a), nameOfCall(b));

/** Whether each is numbered, and higher than the one before. Most trips are, and need no sorting out. */
export const isInSequence = (candidates: Candidate[]): boolean =>
  candidates.every(
    ({ sequence }, index) => (sequence ?? -1) > (index === 0 ? -1 : (candidates[index - 1]?.sequence ?? -1)),
  );

export const isSameSlot = (a: Candidate, b: Candidate): boolean =>
  a.stop === b.stop && a.sequence === b.sequence && a.noticedAt === b.noticedAt;

export type TimeField = 'actualArrival' | 'actualDeparture';
export const hasLoad = (word: Candidate): boolean => (word.occupancy ?? word.occupancyPercent ?? null) !== null;
export const hasPlan = (word: Candidate): boolean => (word.plannedDeparture ?? word.plannedArrival) !== null;

/**
 * The words that decide one time of a call: the best, and beside one from positions the best report.
 *
 * @param words best first
 */
export function wordsOnTime(words: Candidate[], field: TimeField): [best?: Candidate, report?: Candidate] {
  const best = words.find((word) => word[field] !== null);
  if (best?.source !== 'position') return [best];
  return [best, words.find((word) => word[field] !== null && word.source === 'reported')];
}

/** Leaves out the words that can never matter again, whatever else is said. */
function worthKeeping(slot: Candidate[]): Candidate[] {
  if (slot.length === 1) return slot;
  const words = slot.sort(bestFirst);
  const kept = new Set([
    ...wordsOnTime(words, 'actualArrival'),
    ...wordsOnTime(words, 'actualDeparture'),
    words.find((word) => timeOf(word) === null),
    words.find(hasLoad),
    words.find(hasPlan),
  ]);
  return words.filter((word) => kept.has(word));
}

/** For each name of a call, the best words on each of its times, on its load, and on whether it was skipped. */
export function bestCandidates(candidates: Candidate[]): Candidate[] {
  if (isInSequence(candidates)) return candidates;
  const slots: Candidate[][] = [];
  const slotsNear = new Map<number | null, Candidate[][]>();
  for (const candidate of candidates) {
    const near = getOrCreate(slotsNear, candidate.sequence ?? candidate.noticedAt, () => []);
    const slot = near.find((one) => isSameSlot(at(one, 0), candidate));
    if (slot) slot.push(candidate);
    else near.push(at(slots, slots.push([candidate]) - 1));
  }
  return slots.flatMap(worthKeeping);
}

const either = <Value extends string | number>(a: Value | null, b: Value | null): Value | null =>
  a === null || (b !== null && b > a) ? b : a;

const compareListings = (a: TripRecord, b: TripRecord): number =>
  (a.statusAt ?? 0) - (b.statusAt ?? 0) ||
  compareText(a.status, b.status) ||
  Number(a.isReplacement ?? false) - Number(b.isReplacement ?? false);

/** Adds up the records of one trip, under the name of the first. */
export function sumOf(records: readonly [TripRecord, ...TripRecord[]]): TripRecord {
  const sum: TripRecord = { ...records[0], visits: [] };
  for (const other of records) {
    sum.startTime = either(sum.startTime, other.startTime);
    sum.line = either(sum.line, other.line);
    sum.direction = either(sum.direction, other.direction);
    sum.timetableId = either(sum.timetableId, other.timetableId);
    if (compareListings(sum, other) < 0) {
      sum.status = other.status;
      sum.statusAt = other.statusAt;
      sum.isReplacement = other.isReplacement;
    }
    sum.added ||= other.added;
    sum.copyOf = either(sum.copyOf ?? null, other.copyOf ?? null) ?? undefined;
    sum.firstSeen = Math.min(sum.firstSeen, other.firstSeen);
    sum.lastSeen = Math.max(sum.lastSeen, other.lastSeen);
    for (const visit of other.visits) sum.visits.push(visit);
  }
  return sum;
}
