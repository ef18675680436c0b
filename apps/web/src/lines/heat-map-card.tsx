import type { Punctuality } from '@linepulse/api/answers';
import { groupBy } from '@linepulse/base';
import { MINUTE } from '@linepulse/model';
import { Link } from 'wouter';
import { countOf, describeDelay, formatShare } from '../format/quantities.ts';
import { bandOf, FIELD_DELAY_BANDS } from '../format/scales.ts';
import { formatHour, hoursSpanning } from '../format/time.ts';
import { useDateRange } from '../history/date-range.tsx';
import { LACKS } from '../history/figures.tsx';
import { useViewUrl } from '../shell/urls.ts';
import { Legend } from '../ui/delay.tsx';
import { ListCard } from '../ui/list-card.tsx';
import { Empty } from '../ui/page.tsx';

export interface LineDirection {
  line: string;
  direction: number | null | undefined;
}

export function HeatMapCard({ line, direction }: LineDirection) {
  const parameters = { by: 'station,hour', stops: 'all', line, direction, ...useDateRange().dates };
  return (
    <ListCard<Punctuality>
      title="Delay by stop and hour"
      note="Mean minutes late, as observed."
      path="punctuality"
      parameters={parameters}
      refresh="seldom"
    >
      {(rows) => <HeatMap rows={rows} />}
    </ListCard>
  );
}

function HeatMap({ rows }: { rows: Punctuality[] }) {
  const urlOf = useViewUrl();
  const { chosen } = useDateRange();
  const hours = hoursSpanning(rows.filter(({ meanDelay }) => meanDelay !== null).map(({ hour }) => hour));
  if (hours.length === 0) {
    return (
      <Empty title={LACKS[rows[0]?.status ?? 'no-visits']}>
        This compares each stop visit with its time in the timetable.
      </Empty>
    );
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
