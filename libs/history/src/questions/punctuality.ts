import { MINUTE } from '@linepulse/model';
import { coversDay } from '@linepulse/timetable';
import type { History, StoredDay } from '../history.ts';
import { OUTCOMES, type Outcome, TRIP_VERDICTS, type TripVerdict } from '../measuring/verdicts.ts';
import { firstOfTripBit } from '../measuring/visit-rows.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question, type Tally } from './question.ts';
import { ratio, type Selection } from './selection.ts';

export const STOP_CHOICES = ['timepoints', 'all'] as const;

/** What counts as on time, and at which stops. Both limits are themselves on time. */
export interface Standard {
  earlySeconds: number;
  lateSeconds: number;
  stops: (typeof STOP_CHOICES)[number];
}

export const DEFAULT_STANDARD: Standard = { earlySeconds: MINUTE, lateSeconds: 5 * MINUTE, stops: 'timepoints' };

/** Why a row has figures, or has none. */
export const PUNCTUALITY_STATUSES = [
  'measured',
  'never-seen',
  'no-visits',
  'not-watched',
  'frequency-based',
  'not-in-timetable',
  'no-stop-times',
  'no-timetable',
  'no-data',
] as const;
type PunctualityStatus = (typeof PUNCTUALITY_STATUSES)[number];

/** What the days in question lack, if none of them has stop times. */
type Lack = Extract<PunctualityStatus, 'no-stop-times' | 'no-timetable' | 'no-data'> | null;

function lackOf(days: StoredDay[]): Lack {
  if (days.length === 0) return 'no-data';
  const timetables = days.flatMap(({ timetable }) => timetable ?? []);
  if (timetables.length > 0 && timetables.every(({ stopTimeCount }) => stopTimeCount === 0)) return 'no-stop-times';
  return days.some(({ timetable, date }) => timetable && coversDay(timetable, date)) ? null : 'no-timetable';
}

type Sums = Partial<Record<`${Outcome} calls` | `${TripVerdict} trips` | 'early' | 'late' | 'delays', number | null>>;

const countersOf = (sums: Sums) => ({
  calls: (outcome: Outcome) => sums[`${outcome} calls`] ?? 0,
  trips: (verdict: TripVerdict) => sums[`${verdict} trips`] ?? 0,
});

function statusOf({ calls, trips }: ReturnType<typeof countersOf>, lack: Lack): PunctualityStatus {
  if (calls('observed') > 0) return 'measured';
  if (trips('by-frequency') > 0) return 'frequency-based';
  if (trips('observed') + trips('listed') + trips('cancelled') > 0) return 'no-visits';
  if (trips('never-seen') > 0) return 'never-seen';
  if (calls('unwatched') + calls('upcoming') > 0) return 'not-watched';
  if (calls('deleted') > 0) return 'no-visits';
  return lack ?? (calls('untimed') > 0 ? 'not-in-timetable' : 'no-data');
}

/** The public figures. Where nothing has a planned time they are null, since a zero would be a claim. */
function punctualityOf(sums: Sums, standard: Standard, lack: Lack) {
  const { calls, trips } = countersOf(sums);
  const [early, late] = [sums.early ?? 0, sums.late ?? 0];
  const observed = calls('observed');
  const planned = observed + calls('cancelled') + calls('skipped') + calls('missed');
  const tripsSeen = trips('observed') + trips('by-frequency');
  const tripsPlanned = tripsSeen + trips('listed') + trips('cancelled') + trips('never-seen');
  const hasTimes = planned + calls('unwatched') + calls('upcoming') + calls('deleted') > 0;
  const ifTimed = (count: number) => (hasTimes ? count : null);
  const ifPlanned = (count: number) => (hasTimes || tripsPlanned > 0 ? count : null);
  return {
    status: statusOf({ calls, trips }, lack),
    onTimeShare: ratio(observed - early - late, observed, 4),
    earlyShare: ratio(early, observed, 4),
    lateShare: ratio(late, observed, 4),
    meanDelay: ratio(sums.delays ?? 0, observed, 1),
    completeness: ratio(observed, planned, 4),
    onTime: ifTimed(observed - early - late),
    early: ifTimed(early),
    late: ifTimed(late),
    planned: ifTimed(planned),
    observed: ifTimed(observed),
    cancelled: ifTimed(calls('cancelled')),
    skipped: ifTimed(calls('skipped')),
    missed: ifTimed(calls('missed')),
    unwatched: ifTimed(calls('unwatched')),
    upcoming: ifTimed(calls('upcoming')),
    tripsPlanned: ifPlanned(tripsPlanned),
    tripsObserved: ifPlanned(tripsSeen),
    tripsWithoutVisits: ifPlanned(trips('listed')),
    tripsNeverSeen: ifPlanned(trips('never-seen')),
    tripsCancelled: trips('cancelled') + trips('extra-cancelled'),
    tripsDeleted: trips('deleted'),
    tripsExtra: trips('extra'),
    earlyLimit: standard.earlySeconds,
    lateLimit: standard.lateSeconds,
    stops: standard.stops,
  };
}

/** A trip counts once in each row where it has a call that counts. Its marks do, unless a row merges some hours or stations. */
function tripCountOf({ by, only }: Selection, { stops }: Standard) {
  const isSplit = (facet: 'station' | 'hour') => by.includes(facet) || only[facet] !== undefined;
  const isMerged = (facet: 'station' | 'hour') => !by.includes(facet) && (only[facet]?.size ?? 0) > 1;
  const isFirst = `first_of_trip & ${firstOfTripBit(stops === 'timepoints', isSplit('station'), isSplit('hour'))} > 0`;
  return isMerged('station') || isMerged('hour')
    ? {
        perOutcome: `CASE WHEN ${isFirst} THEN ((service_date - DATE '1970-01-01') << 32) + trip END AS trips`,
        total: 'count(DISTINCT trips)',
        // By station, it would have a row for each visit.
        isBrief: !isSplit('station'),
      }
    : { perOutcome: `sum((${isFirst})::INTEGER) AS trips`, total: 'sum(trips)', isBrief: true };
}

export type PunctualityRow = Awaited<ReturnType<typeof punctualityRows>>[number];

export async function punctualityRows(history: History, period: Period, asked: Selection, standard: Standard) {
  const question = await Question.of(history, period, asked);
  const { earlySeconds, lateSeconds, stops } = standard;
  const { perOutcome, total, isBrief } = tripCountOf(question.selection, standard);
  const calls = OUTCOMES.map((name) => `sum(calls) FILTER (outcome = '${name}') AS "${name} calls"`);
  const trips = TRIP_VERDICTS.map((name) => `${total} FILTER (trip_verdict = '${name}') AS "${name} trips"`);
  const sqlOf = ({ tallies, names }: Clauses) => `
    SELECT ${names} ${calls.join()}, ${trips.join()}, sum(early) AS early, sum(late) AS late, sum(delays) AS delays
    FROM ${tallies} GROUP BY ALL`;
  const tally: Tally = {
    hour: 'hour',
    where: stops === 'timepoints' ? 'is_timepoint' : 'outcome IS NOT NULL',
    // An arrival at the last stop cannot be too early.
    columns: `outcome, trip_verdict, count(*) AS calls, sum(delay) AS delays, ${perOutcome},
      sum((delay < ${-earlySeconds} AND NOT is_last)::INTEGER) AS early, sum((delay > ${lateSeconds})::INTEGER) AS late`,
    isKept: isBrief && earlySeconds === DEFAULT_STANDARD.earlySeconds && lateSeconds === DEFAULT_STANDARD.lateSeconds,
  };
  const lack = lackOf(question.days);
  return question.figures(tally, sqlOf, (sums: Sums) => punctualityOf(sums, standard, lack));
}
