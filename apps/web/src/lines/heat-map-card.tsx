import '../charts/charts.css';
import type { RunningTime } from '@linepulse/api/answers';
import { at, groupBy } from '@linepulse/base';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import {
  COUNTS_LOSS,
  FIELD_LOSS_BANDS,
  LEAST_TRIPS,
  STRETCH_FIELDS,
  stretchKey,
  stretchName,
} from '../analysis/stretches.ts';
import type { Parameters } from '../api/client.ts';
import { derived } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { countOf, formatDelay, formatDuration } from '../format/quantities.ts';
import { bandOf } from '../format/scales.ts';
import { formatHour, hoursSpanning } from '../format/time.ts';
import { useDateRange } from '../history/date-range.ts';
import { useViewUrl } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Legend } from '../ui/delay.tsx';
import { Empty } from '../ui/states.tsx';

export interface LineDirection {
  line: string;
  direction: number | undefined;
}

/**
 * It shows what the same trips lost between two stops. Mean delays at the stops would mislead: neighbouring cells
 * average different trips, so their difference is no loss of time.
 */
export function HeatMapCard({ filters, namesDirection = false }: { filters: Parameters; namesDirection?: boolean }) {
  const all = useList<RunningTime>('running-times', { ...filters, by: 'hour' }, { refresh: 'seldom' });
  const query = derived(all, (rows) => rows.filter(({ lost }) => lost !== null));
  const last = namesDirection ? query.data?.at(-1) : undefined;
  return (
    <DataCard
      title={`Time lost by stretch and hour${last ? `, towards ${last.nextStationName ?? last.nextStation}` : ''}`}
      counts={`${COUNTS_LOSS} Cells are in seconds, and a minus is time gained.`}
      query={query}
      csv={(rows) => fieldsOf(rows, ...STRETCH_FIELDS, 'hour', 'lost').map((row) => ({ ...filters, ...row }))}
    >
      {(rows) => <HeatMap rows={rows} />}
    </DataCard>
  );
}

function HeatMap({ rows }: { rows: RunningTime[] }) {
  const urlOf = useViewUrl();
  const { chosen } = useDateRange();
  const [worst] = rows
    .filter(({ count, lost }) => count >= LEAST_TRIPS && (lost ?? 0) >= 1)
    .sort((a, b) => (b.lost ?? 0) - (a.lost ?? 0));
  const scroller = useRef<HTMLDivElement>(null);
  const worstHour = worst?.hour;
  // A phone has room for five hours, and opens on those that matter.
  useEffect(() => {
    const column = scroller.current?.querySelector<HTMLElement>(`[data-hour="${worstHour}"]`);
    if (column) scroller.current?.scrollTo(column.offsetLeft - 0.65 * scroller.current.clientWidth, 0);
  }, [worstHour]);
  if (rows.length === 0) {
    return <Empty title="No stretch was timed">It takes a trip seen at two stops in a row, with planned times.</Empty>;
  }
  const hours = hoursSpanning(rows.map(({ hour }) => hour));
  return (
    <>
      {worst && (
        <p>
          Most is lost in the hour from <strong>{formatHour(worst.hour ?? 0)}</strong>, on{' '}
          <strong dir="auto">{stretchName(worst)}</strong>: {formatDuration(worst.lost)} a trip.
          {rows.some(({ lost }) => (lost ?? 0) > (worst.lost ?? 0)) &&
            ` Any higher figure rests on under ${LEAST_TRIPS} trips.`}
        </p>
      )}
      <div className="scroller" ref={scroller}>
        <table className="heat-map">
          <thead>
            <tr>
              <th scope="col">Stretch</th>
              {hours.map((hour) => (
                <th key={hour} scope="col" data-hour={hour}>
                  {formatHour(hour)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...groupBy(rows, stretchKey)].map(([key, cells]) => (
              <tr key={key}>
                <th scope="row">
                  <Link href={urlOf('station', { id: at(cells, 0).station, ...chosen })}>
                    {stretchName(at(cells, 0))}
                  </Link>
                </th>
                {hours.map((hour) => (
                  <Cell key={hour} row={cells.find((cell) => cell.hour === hour)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Legend items={[...FIELD_LOSS_BANDS, { label: 'Not seen', color: 'var(--fill)' }]} />
    </>
  );
}

function Cell({ row }: { row: RunningTime | undefined }) {
  if (!row || row.lost === null) return <td />;
  const { color, ink } = bandOf(FIELD_LOSS_BANDS, row.lost);
  return (
    <td style={{ background: color, color: ink }} title={`${formatDelay(row.lost)} over ${countOf(row.count, 'trip')}`}>
      {Math.round(row.lost)}
    </td>
  );
}
