import { ratio } from './groups.ts';
import type { Standard, Tally } from './tally.ts';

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
export type PunctualityStatus = (typeof PUNCTUALITY_STATUSES)[number];

/** What the days in question lack, if none of them has stop times. */
export type Lack = Extract<PunctualityStatus, 'no-stop-times' | 'no-timetable' | 'no-data'> | null;

function statusOf({ callsThatWere: calls, tripsThatWere: trips }: Tally, lack: Lack): PunctualityStatus {
  if (calls('observed') > 0) return 'measured';
  if (trips('by-frequency') > 0) return 'frequency-based';
  if (trips('observed') + trips('listed') + trips('cancelled') > 0) return 'no-visits';
  if (trips('never-seen') > 0) return 'never-seen';
  if (calls('unwatched') + calls('upcoming') > 0) return 'not-watched';
  if (calls('deleted') > 0) return 'no-visits';
  return lack ?? (calls('untimed') > 0 ? 'not-in-timetable' : 'no-data');
}

/** The public figures. Where nothing has a planned time they are null, since a zero would be a claim. */
export function punctualityOf(tally: Tally, standard: Standard, lack: Lack) {
  const { callsThatWere: calls, tripsThatWere: trips, early, late, delaySum } = tally;
  const observed = calls('observed');
  const planned = observed + calls('cancelled') + calls('skipped') + calls('missed');
  const tripsSeen = trips('observed') + trips('by-frequency');
  const tripsPlanned = tripsSeen + trips('listed') + trips('cancelled') + trips('never-seen');
  const hasTimes = planned + calls('unwatched') + calls('upcoming') + calls('deleted') > 0;
  const ifTimed = (count: number) => (hasTimes ? count : null);
  const ifPlanned = (count: number) => (hasTimes || tripsPlanned > 0 ? count : null);
  return {
    status: statusOf(tally, lack),
    onTimeShare: ratio(observed - early - late, observed, 4),
    earlyShare: ratio(early, observed, 4),
    lateShare: ratio(late, observed, 4),
    meanDelay: ratio(delaySum, observed, 1),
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
