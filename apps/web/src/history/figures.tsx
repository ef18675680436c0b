import type { Punctuality } from '@linepulse/api/answers';
import { useList } from '../api/queries.ts';
import { countOf, formatCount, formatDelay, formatShare } from '../format/quantities.ts';
import { CsvButton, fieldsOf } from '../ui/data-card.tsx';
import { Card } from '../ui/page.tsx';
import { Figure, type Reading } from '../ui/states.tsx';
import { useDateRange } from './date-range.ts';
import type { Subject } from './delay-card.tsx';
import { COUNTS, lackOf, OBSERVED_DELAY } from './meanings.ts';
import { PUNCTUALITY_FIELDS } from './punctuality-columns.tsx';

/** Reads a figure that only judged visits give. */
const measured =
  (read: (row: Punctuality) => Reading) =>
  ([row]: Punctuality[]): Reading =>
    row && row.onTimeShare !== null ? read(row) : { lack: lackOf(row) };

/** Never without its completeness. */
export const readOnTime = measured((row) => ({
  value: formatShare(row.onTimeShare),
  note: `${formatShare(row.completeness)} of ${countOf(row.planned ?? 0, row.stops === 'all' ? 'visit' : 'timepoint visit')} seen`,
}));

function readCancelled([row]: Punctuality[]): Reading {
  if (!row || row.status === 'no-data') return { lack: lackOf(row) };
  const deleted = row.tripsDeleted ? `; ${formatCount(row.tripsDeleted)} deleted` : '';
  return {
    value: formatCount(row.tripsCancelled),
    note:
      row.tripsPlanned !== null &&
      `Of ${formatCount(row.tripsPlanned)} planned; ${formatCount(row.tripsNeverSeen)} never seen${deleted}`,
  };
}

const TRIP_FIELDS = ['tripsCancelled', 'tripsPlanned', 'tripsNeverSeen', 'tripsDeleted'] as const;

/** The headline figures of a line or a station, over the dates in the URL. */
export function HistoryFigures({ dimension, id }: Subject) {
  // A station has its figures even if it is no timepoint.
  const stops = dimension === 'station' ? 'all' : 'timepoints';
  const parameters = { by: 'network', [dimension]: id, stops, ...useDateRange().dates };
  const query = useList<Punctuality>('punctuality', parameters, { refresh: 'seldom' });
  const rows = fieldsOf(query.data ?? [], ...PUNCTUALITY_FIELDS, ...TRIP_FIELDS);
  return (
    <Card
      title="Observed punctuality"
      note={`${COUNTS[stops]} ${COUNTS.onTime}${dimension === 'line' ? ' Both directions count.' : ''}`}
      actions={<CsvButton of="observed punctuality" rows={rows.map((row) => ({ [dimension]: id, ...row }))} />}
    >
      <dl className="figures">
        <Figure label="On time" query={query} read={readOnTime} />
        <Figure
          label="Late"
          query={query}
          read={measured((row) => ({ value: formatShare(row.lateShare), note: 'Over 5 min behind' }))}
        />
        <Figure
          label="Early"
          query={query}
          read={measured((row) => ({ value: formatShare(row.earlyShare), note: 'Over 1 min ahead' }))}
        />
        <Figure
          label={OBSERVED_DELAY}
          query={query}
          read={measured((row) => ({
            value: formatDelay(row.meanDelay),
            note: `Mean of ${countOf(row.observed ?? 0, 'visit')}`,
          }))}
        />
        <Figure label="Cancelled trips" query={query} read={readCancelled} />
      </dl>
    </Card>
  );
}
