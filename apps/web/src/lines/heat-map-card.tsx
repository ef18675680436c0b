import type { Punctuality } from '@linepulse/api/answers';
import { groupBy } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { countOf, describeDelay, formatShare } from '../format/quantities.ts';
import { bandOf, FIELD_DELAY_BANDS } from '../format/scales.ts';
import { formatHour, hoursSpanning } from '../format/time.ts';
import { useDateRange } from '../history/date-range.ts';
import { COUNTS, lackOf, OBSERVED_DELAY } from '../history/meanings.ts';
import { useViewUrl } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Legend } from '../ui/delay.tsx';
import { Empty } from '../ui/states.tsx';

export interface LineDirection {
  line: string;
  direction: number | undefined;
}

export function useStopsByHour({ line, direction }: LineDirection) {
  const parameters = { by: 'station,hour', stops: 'all', line, direction, ...useDateRange().dates };
  return useList<Punctuality>('punctuality', parameters, { refresh: 'seldom' });
}

const FIELDS = [
  'from',
  'to',
  'stops',
  'station',
  'stationName',
  'hour',
  'meanDelay',
  'observed',
  'completeness',
] as const;

export function HeatMapCard({ line, direction }: LineDirection) {
  return (
    <DataCard
      title={`${OBSERVED_DELAY} by stop and hour`}
      counts={`${COUNTS.all} Each cell is the mean of its own trips, in minutes late.`}
      query={useStopsByHour({ line, direction })}
      csv={(rows) =>
        fieldsOf(
          rows.filter(({ meanDelay }) => meanDelay !== null),
          ...FIELDS,
        ).map((row) => ({ line, direction, ...row }))
      }
    >
      {(rows) => <HeatMap rows={rows} />}
    </DataCard>
  );
}

function HeatMap({ rows }: { rows: Punctuality[] }) {
  const urlOf = useViewUrl();
  const { chosen } = useDateRange();
  const hours = hoursSpanning(rows.filter(({ meanDelay }) => meanDelay !== null).map(({ hour }) => hour));
  if (hours.length === 0) {
    return <Empty title={lackOf(rows[0])}>This compares each stop visit with its time in the timetable.</Empty>;
  }
  const stations = groupBy(rows, ({ station }) => station ?? '');
  return (
    <>
      <div className="scroller">
        <table className="heat-map">
          <thead>
            <tr>
              <th scope="col">Stop</th>
              {hours.map((hour) => (
                <th key={hour} scope="col">
                  {formatHour(hour)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...stations].map(([id, cells]) => (
              <tr key={id}>
                <th scope="row" className="truncated">
                  <Link href={urlOf('station', { id, ...chosen })}>{cells[0]?.stationName ?? id}</Link>
                </th>
                {hours.map((hour) => (
                  <Cell key={hour} row={cells.find((cell) => cell.hour === hour)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Legend items={[...FIELD_DELAY_BANDS, { label: 'Not seen', color: 'var(--fill)' }]} />
    </>
  );
}

function Cell({ row }: { row: Punctuality | undefined }) {
  if (!row || row.meanDelay === null) return <td />;
  const { color, ink } = bandOf(FIELD_DELAY_BANDS, row.meanDelay);
  const title = `${describeDelay(row.meanDelay)} over ${countOf(row.observed ?? 0, 'visit')}, ${formatShare(row.completeness)} of those planned`;
  return (
    <td style={{ background: color, color: ink }} title={title}>
      {(Math.round((row.meanDelay / MINUTE) * 10) / 10).toFixed(1)}
    </td>
  );
}
