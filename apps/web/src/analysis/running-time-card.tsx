import './analysis.css';
import type { RunningTime } from '@linepulse/api/answers';
import { at, groupBy } from '@linepulse/base';
import type { Parameters } from '../api/client.ts';
import { useList } from '../api/queries.ts';
import { formatCount, formatDelay, formatDuration } from '../format/quantities.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { STRETCH_FIELDS, stretchKey, stretchName } from './stretches.ts';

const COLUMNS: Column<RunningTime>[] = [
  { title: 'Leaving', cell: ({ band }) => band?.replace('-', '–') },
  figureColumn('Trips', ({ count }) => count, formatCount, 'number optional'),
  figureColumn('Planned', ({ planned }) => planned, formatDuration),
  figureColumn('Observed', ({ mean }) => mean, formatDuration),
  figureColumn('Over plan', ({ excess }) => excess, formatDelay, 'number optional'),
  figureColumn(
    'Suggested',
    ({ suggested }) => suggested,
    (seconds) => (seconds ? <strong>{formatDuration(seconds)}</strong> : <span className="muted">Too few</span>),
  ),
];

/** A line's time from end to end, for each band of hours. */
export function RunningTimeCard({ filters }: { filters: Parameters }) {
  const query = useList<RunningTime>(
    'running-times',
    { ...filters, between: 'ends', by: 'band' },
    { refresh: 'seldom' },
  );
  return (
    <DataCard
      title="Running time"
      counts="Means of the trips seen at both ends of the line, by the hours in which they left. The suggested time would have been enough for 85% of them, and needs at least 10 trips."
      query={query}
      csv={(rows) =>
        fieldsOf(rows, ...STRETCH_FIELDS, 'band', 'planned', 'mean', 'excess', 'suggested').map((row) => ({
          ...filters,
          ...row,
        }))
      }
    >
      {(rows) =>
        rows.length === 0 ? (
          <Empty title="No trip was seen at both ends of the line on these days" />
        ) : (
          <div className="side-by-side">
            {[...groupBy(rows, stretchKey)].map(([key, bands]) => (
              <div key={key} className="stack">
                <h3 dir="auto">{stretchName(at(bands, 0))}</h3>
                <Table name="running" columns={COLUMNS} rows={bands} keyOf={({ band }) => band ?? ''} />
              </div>
            ))}
          </div>
        )
      }
    </DataCard>
  );
}
