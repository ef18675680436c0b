import { at } from '@linepulse/base';
import {
  HOUR,
  MINUTE,
  type PredictionSource,
  type Publication,
  partitionOf,
  shardRecordKey,
  type TripInstance,
} from '@linepulse/model';
import type { TripRecord } from '@linepulse/observing';
import { lastCallOf, planOf, type Timetable, timetablesOf } from '@linepulse/timetable';
import { addToLog } from './log.ts';
import type { AccuracyState, OpenTrip, Said } from './state.ts';
import { addWord } from './truth.ts';

/** A trip is over when nothing has been predicted or seen of it for this long. Its samples are then past every bucket. */
export const QUIET_SECONDS = 20 * MINUTE;
/** Some shuttles run for ever under one name. */
export const MAX_OPEN_SECONDS = 24 * HOUR;

/** Two feeds may name a trip by different fields. Two keys with the same fields are two vehicles' runs. */
function mayBeSame(a: OpenTrip, b: TripInstance): boolean {
  const names = ['serviceDate', 'startTime'] as const;
  return (
    names.some((name) => a[name] !== b[name]) && names.every((name) => !a[name] || !b[name] || a[name] === b[name])
  );
}

const recordKeyOf = (trip: TripInstance): string => shardRecordKey(partitionOf(trip), '', trip.tripId ?? trip.key);

function among(runs: OpenTrip[] | undefined, trip: TripInstance): OpenTrip | undefined {
  const same = runs?.find(({ key }) => key === trip.key);
  if (same || !runs) return same;
  const [only, another] = runs.filter((open) => mayBeSame(open, trip));
  return another ? undefined : only;
}

/** The trip, opened if need be, and kept open until it has been quiet since `heardUntil`. */
function meet({ openTrips }: AccuracyState, trip: TripInstance, time: number, heardUntil = time): OpenTrip {
  const recordKey = recordKeyOf(trip);
  const runs = openTrips.get(recordKey);
  let open = among(runs, trip);
  if (open) openTrips.touch(recordKey);
  else {
    const { key, serviceDate, startTime } = trip;
    open = { key, serviceDate, startTime, openedAt: Math.floor(time), dueAt: 0, said: [], words: [] };
    openTrips.set(recordKey, [...(runs ?? []), open]);
  }
  open.dueAt = Math.min(Math.max(open.dueAt, heardUntil + QUIET_SECONDS), open.openedAt + MAX_OPEN_SECONDS);
  return open;
}

function saidBy(open: OpenTrip, feed: string, source: PredictionSource, named: TripInstance): Said {
  // A log numbers its calls by one timetable.
  const known = open.said.find(
    (said) => said.feed === feed && said.source === source && said.trip.timetableId === named.timetableId,
  );
  if (known) return known;
  const { key, tripId, serviceDate, startTime, line, direction, timetableId, added, copyOf, isReplacement } = named;
  const trip = { key, tripId, serviceDate, startTime, line, direction, timetableId, added, copyOf, isReplacement };
  return at(open.said, open.said.push({ feed, source, trip, log: '', stops: '', isCancelled: false, skipped: [] }) - 1);
}

function plannedEndOf(trip: TripInstance, inUse: readonly Timetable[]): number | null {
  const plan = planOf(trip, timetablesOf(inUse));
  return plan && plan.dayStart !== null ? plan.dayStart + at(plan.planned.arrivals, lastCallOf(plan)) : null;
}

/** Notes a cancellation, or that one was taken back. */
function noteStatus(state: AccuracyState, feed: string, trip: TripRecord, time: number, inUse: readonly Timetable[]) {
  const end = trip.status === 'cancelled' ? plannedEndOf(trip, inUse) : null;
  if (end !== null) saidBy(meet(state, trip, time, Math.max(time, end)), feed, 'feed', trip).isCancelled = true;
  else if (trip.statusAt === time) {
    for (const said of among(state.openTrips.get(recordKeyOf(trip)), trip)?.said ?? []) {
      if (said.feed !== feed || !said.isCancelled) continue;
      said.isCancelled = false;
      state.openTrips.touch(recordKeyOf(trip));
    }
  }
}

/** Adds a publication's predictions, and what was observed in it, to the open trips. */
export function gather(
  state: AccuracyState,
  feed: string,
  { time, predictions = [] }: Publication,
  records: readonly TripRecord[],
  inUse: readonly Timetable[],
): void {
  for (const prediction of predictions) {
    const open = meet(state, prediction.trip, time);
    addToLog(open, saidBy(open, feed, prediction.source, prediction.trip), prediction, time);
  }
  for (const record of records) {
    noteStatus(state, feed, record, time, inUse);
    if (record.visits.length === 0) continue;
    const trip = record.isDated ? record : { ...record, serviceDate: null };
    const open = meet(state, trip, record.lastSeen);
    for (const visit of record.visits) {
      addWord(open.words, visit, open.openedAt);
      if (visit.skipped && visit.sequence !== null && visit.timing !== null) {
        const { skipped } = saidBy(open, feed, 'feed', trip);
        if (!skipped.includes(visit.sequence)) skipped.push(visit.sequence);
      }
    }
  }
}
