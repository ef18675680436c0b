import { isoOrNull } from '@linepulse/model';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question, type Tally } from './question.ts';
import type { Selection } from './selection.ts';

export const REASONS_NOT_RUN = ['cancelled', 'never-seen'] as const;

interface TripNotRun {
  tripId: string | null;
  tripKey: string | null;
  serviceDate: string;
  line: string | null;
  direction: number | null;
  start: number | null;
  reason: (typeof REASONS_NOT_RUN)[number];
}

const TALLY: Tally = {
  hour: 'hour',
  where: `trip_verdict IN ('cancelled', 'extra-cancelled', 'never-seen') AND is_timepoint
    AND outcome NOT IN ('unwatched', 'upcoming')`,
  columns: 'trip_id, trip_key, planned_start, trip_verdict',
  isKept: true,
};

const sqlOf = ({ tallies }: Clauses) => `
  SELECT trip_id AS "tripId", trip_key AS "tripKey", strftime("day", '%Y%m%d') AS "serviceDate", line, direction,
    epoch_ms(planned_start) // 1000 AS start, replace(trip_verdict, 'extra-', '') AS reason
  FROM (SELECT DISTINCT * FROM ${tallies})`;

/** The trips that punctuality counts as `tripsCancelled` and `tripsNeverSeen`. */
export async function tripsNotRun(history: History, period: Period, only: Selection['only']) {
  const question = await Question.of(history, period, { by: ['day', 'line', 'direction'], only });
  return (await question.read<TripNotRun>(TALLY, sqlOf)).map(({ start, ...trip }) => ({
    ...trip,
    lineName: question.labels.lineName(trip.line),
    plannedStart: isoOrNull(start),
  }));
}
