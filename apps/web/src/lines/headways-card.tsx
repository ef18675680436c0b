import type { Headways } from '@linepulse/api/answers';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { allOf } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { AXIS, delayAxis } from '../charts/axes.ts';
import { countOf, formatCount, formatDelay, formatDuration, formatShare } from '../format/quantities.ts';
import { formatHour, hoursSpanning } from '../format/time.ts';
import { useDateRange } from '../history/date-range.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Legend } from '../ui/delay.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import type { LineDirection } from './heat-map-card.tsx';

const SERIES = [
  { figure: 'plannedHeadway', label: 'Planned', color: 'var(--border-strong)' },
  { figure: 'meanHeadway', label: 'Observed', color: 'var(--accent)' },
] as const;

const FIELDS = [
  'from',
  'to',
  'hour',
  'count',
  'meanHeadway',
  'plannedHeadway',
  'meanWait',
  'excessWait',
  'bunchedShare',
  'gappedShare',
] as const;

const NO_PLAN = <span className="muted">No planned headway</span>;

const measured = (rows: Headways[]) => rows.filter(({ count }) => count > 0);

export function HeadwaysCard({ line, direction }: LineDirection) {
  const filters = { line, direction, ...useDateRange().dates };
  const useHeadways = (by: string) => useList<Headways>('headways', { by, ...filters }, { refresh: 'seldom' });
  return (
    <DataCard
      title="Headways"
      counts="The time from one observed departure to the next, at every stop."
      query={allOf(useHeadways('network'), useHeadways('hour'))}
      csv={(answers) => fieldsOf(measured(answers.flat()), ...FIELDS).map((row) => ({ line, direction, ...row }))}
    >
      {([[whole], hourly]) => (
        <>
          {whole && whole.count > 0 && (
            <Facts
              facts={{
                'Mean headway': formatDuration(whole.meanHeadway),
                'Mean wait': formatDuration(whole.meanWait),
                'Wait beyond the plan': whole.excessWait === null ? NO_PLAN : formatDelay(whole.excessWait),
                'Bunched (under 25%)': whole.bunchedShare === null ? NO_PLAN : formatShare(whole.bunchedShare),
                'Gapped (over 150%)': whole.gappedShare === null ? NO_PLAN : formatShare(whole.gappedShare),
                Measured: formatCount(whole.count),
              }}
            />
          )}
          <HeadwayChart rows={measured(hourly)} />
        </>
      )}
    </DataCard>
  );
}

function HeadwayChart({ rows }: { rows: Headways[] }) {
  if (rows.length === 0)
    return <Empty title="No headways measured">One needs two trips in a row to be seen leaving a stop.</Empty>;
  const bars = hoursSpanning(rows.map(({ hour }) => hour)).map((hour) => ({
    ...rows.find((row) => row.hour === hour),
    label: formatHour(hour),
  }));
  const series = SERIES.filter(({ figure }) => rows.some((row) => row[figure] !== null));
  return (
    <>
      <BarChart
        responsive
        className="chart"
        height={220}
        data={bars}
        barGap={2}
        aria-label="Planned and observed headways by hour"
      >
        <CartesianGrid vertical={false} stroke="var(--border)" />
        <XAxis {...AXIS} dataKey="label" interval="equidistantPreserveStart" minTickGap={12} />
        <YAxis {...delayAxis(rows.flatMap((row) => SERIES.map(({ figure }) => row[figure] ?? 0)))} />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: 'var(--fill)' }}
          content={({ label }) => {
            const bar = bars.find((one) => one.label === label);
            return (
              <div className="tooltip">
                <strong>{label}</strong>
                {formatDuration(bar?.meanHeadway)}, planned {formatDuration(bar?.plannedHeadway)}
                <span className="muted">
                  {countOf(bar?.count ?? 0, 'headway')}, {formatShare(bar?.bunchedShare)} bunched
                </span>
              </div>
            );
          }}
        />
        {series.map(({ figure, color }) => (
          <Bar
            key={figure}
            dataKey={figure}
            fill={color}
            barSize={bars.length < 6 ? 28 : undefined}
            radius={[3, 3, 0, 0]}
            isAnimationActive={false}
          />
        ))}
      </BarChart>
      <Legend items={series} />
    </>
  );
}
