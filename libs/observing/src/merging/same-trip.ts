import { compareText, getOrCreate } from '@linepulse/base';
import { DAY, joinKey, MINUTE } from '@linepulse/model';
import { settleCalls } from './same-call.ts';
import { bestCandidates, type Candidate, sumOf, type TripRecord } from './trip-record.ts';

/** Two feeds that tell of one trip do so at about the same time. */
const OVERLAP_SLACK_SECONDS = 10 * MINUTE;

/** A trip as it is stored. */
export interface SettledTrip {
  trip: TripRecord;
  /** What it was made from, kept only where the trip alone would not do to take in later records. */
  evidence: TripRecord[] | null;
}

export const nameOfTrip = ({ key, serviceDate }: TripRecord): string => `${serviceDate} ${key}`;

/** What another name for the same trip must share with this one: the trip id, or the line and start time. */
function aliasesOf({ tripId, line, startTime }: TripRecord): string[] {
  return [...(tripId === null ? [] : [joinKey(tripId)]), ...(startTime === null ? [] : [joinKey(line, startTime)])];
}

const differ = <Value>(a: Value | null, b: Value | null): boolean => a !== null && b !== null && a !== b;

function canBeOneTrip(a: TripRecord, b: TripRecord): boolean {
  if (differ(a.tripId, b.tripId) || differ(a.startTime, b.startTime)) return false;
  if ((a.tripId === null || b.tripId === null) && differ(a.direction, b.direction)) return false;
  if (a.isDated && b.isDated && a.serviceDate !== b.serviceDate) return false;
  // An extra trip may borrow a planned one's id. Only a position, which seldom says what is extra, can mean either.
  if (a.added !== b.added && a.statusAt !== null && b.statusAt !== null) return false;
  if (Math.abs(a.firstSeen - b.firstSeen) >= DAY / 2) return false;
  // Instances of a frequency trip without start times differ only in the vehicle that their keys name.
  const hasSameFields = a.tripId !== null && a.tripId === b.tripId && a.startTime === b.startTime;
  if (hasSameFields && a.isDated === b.isDated && a.key !== b.key) return false;
  return Math.max(a.firstSeen, b.firstSeen) - Math.min(a.lastSeen, b.lastSeen) <= OVERLAP_SLACK_SECONDS;
}

const detailOf = (trip: TripRecord): number =>
  8 * Number(trip.timetableId !== null) +
  4 * Number(trip.tripId !== null) +
  2 * Number(trip.isDated) +
  Number(trip.startTime !== null);

type Names = [TripRecord, ...TripRecord[]];

/** A vaguer name joins a fuller one if that is the only one it fits. */
function groupByTrip(records: TripRecord[]): Names[] {
  const trips: Names[] = [];
  const tripsCalled = new Map<string, Names[]>();
  const fullestFirst = records
    .map((record) => ({ record, detail: detailOf(record), name: nameOfTrip(record) }))
    .sort((a, b) => b.detail - a.detail || compareText(a.name, b.name));
  for (const { record } of fullestFirst) {
    const aliases = aliasesOf(record);
    const related = new Set<Names>();
    for (const alias of aliases) for (const names of tripsCalled.get(alias) ?? []) related.add(names);
    const [only, another] = [...related].filter((names) => names.every((name) => canBeOneTrip(name, record)));
    const names: Names = only && !another ? only : [record];
    if (names === only) names.push(record);
    else trips.push(names);
    for (const alias of aliases) getOrCreate(tripsCalled, alias, () => []).push(names);
  }
  return trips;
}

/** One record for each name. */
export function condense(records: TripRecord[]): TripRecord[] {
  const byName = new Map<string, Names>();
  for (const record of records) {
    const name = nameOfTrip(record);
    const parts = byName.get(name);
    if (parts) parts.push(record);
    else byName.set(name, [record]);
  }
  return Array.from(byName.values(), (parts) => {
    const sum = sumOf(parts);
    sum.visits = bestCandidates(sum.visits);
    return sum;
  });
}

/** Makes one trip of all that is said of it. The order and repetition of the records make no difference. */
export function settleTrips(records: TripRecord[]): SettledTrip[] {
  return groupByTrip(condense(records)).map((names) => {
    const sum = sumOf(names);
    const visits = settleCalls(sum.visits);
    const words = new Set(sum.visits);
    const isWord = (visit: Candidate) => words.has(visit) && !visit.arrivalSpan && !visit.departureSpan;
    const isPlain = names.length === 1 && visits.length === words.size && visits.every(isWord);
    sum.visits = visits;
    return { trip: sum, evidence: isPlain ? null : names };
  });
}
