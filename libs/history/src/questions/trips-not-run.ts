import { isoOrNull } from '@linepulse/model';
import type { History } from '../history.ts';
import type { Period } from '../period.ts';
import { type Clauses, Question } from './question.ts';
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

const sqlOf = ({ from }: Clauses) => `
  SELECT trip_id AS "tripId", trip_key AS "tripKey", strftime(service_date, '%Y%m%d') AS "serviceDate", line, direction,
    epoch_ms(planned_start) // 1000 AS start, replace(trip_verdict, 'extra-', '') AS reason
  FROM (
    SELECT DISTINCT service_date, trip_id, trip_key, line, direction, planned_start, trip_verdict
    ${from} AND trip_verdict IN ('cancelled', 'extra-cancelled', 'never-seen') AND is_timepoint
      AND outcome NOT IN ('unwatched', 'upcoming')
  )`;

/** The trips that punctuality counts as `tripsCancelled` and `tripsNeverSeen`. */
export async function tripsNotRun(history: History, period: Period, only: Selection['only']) {
  const question = await Question.of(history, period, { by: [], only });
  return (await question.read<TripNotRun>('hour', sqlOf)).map(({ start, ...trip }) => ({
    ...trip,
    lineName: question.labels.lineName(trip.line),
    plannedStart: isoOrNull(start),
  }));
}
