import '../charts/charts.css';
import type { Punctuality } from '@linepulse/api/answers';
import { DateTime, Interval } from 'luxon';
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import { useList } from '../api/queries.ts';
import { AXIS } from '../charts/axes.ts';
import { formatShare } from '../format/quantities.ts';
import { COUNTS, lackOf } from '../history/meanings.ts';
import { useChoice } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Legend } from '../ui/delay.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Empty } from '../ui/states.tsx';
import { useFilters } from './filters.tsx';

const STEPS = [
  { value: 'day', label: 'Day' },
  { value: 'week', label: 'Week' },
  { value: 'month', label: 'Month' },
] as const;
type Step = (typeof STEPS)[number]['value'];

const LABELS = { day: 'ccc d MMM', week: "'Week of' d MMM", month: 'MMM yyyy' };

const SERIES = [
  { field: 'onTimeShare', label: 'This period', color: 'var(--accent)', dashes: undefined },
  { field: 'onTimeShareBefore', label: 'The period before', color: 'var(--text-muted)', dashes: '4 4' },
] as const;

export function TrendCard() {
  const filters = useFilters();
  const [step, setStep] = useChoice('step', STEPS, 'day');
  const parameters = { ...filters, by: step, compare: 'previous' };
  return (
    <DataCard
      title="On time over time"
      counts={`${COUNTS.timepoints} The first ${step} is beside the first of the period before, and so on.`}
      query={useList<Punctuality>('punctuality', parameters, { refresh: 'seldom' })}
      actions={<Segmented label="Step" options={STEPS} value={step} onChange={setStep} />}
      csv={(rows) =>
        fieldsOf(rows, step, 'onTimeShare', 'completeness', 'comparedFrom', 'comparedTo', 'onTimeShareBefore').map(
          (row) => ({ ...filters, ...row }),
        )
      }
    >
      {(rows) =>
        rows.some(({ onTimeShare }) => onTimeShare !== null) ? (
          <Trend rows={rows} step={step} />
        ) : (
          <Empty title={lackOf(rows[0])} />
        )
      }
    </DataCard>
  );
}

const dateOf = (text: string | null | undefined) => DateTime.fromISO(text ?? '', { zone: 'utc', locale: 'en' });

function Trend({ rows, step }: { rows: Punctuality[]; step: Step }) {
  const byStart = new Map(rows.map((row) => [dateOf(row[step]).toMillis(), row]));
  const whole = Interval.fromDateTimes(dateOf(rows[0]?.[step]), dateOf(rows.at(-1)?.[step]).endOf(step));
  // A step without data keeps its place, as a gap.
  const points = whole.splitBy({ [step]: 1 }).map(({ start }, index) => ({
    index,
    label: start?.toFormat(LABELS[step]),
    row: byStart.get(start?.toMillis() ?? 0),
  }));
  const least = Math.min(0.9, ...rows.flatMap((row) => SERIES.flatMap(({ field }) => row[field] ?? [])));
  const lowestFifth = Math.floor(least * 5);
  return (
    <>
      <LineChart
        responsive
        className="chart"
        height={240}
        margin={{ top: 8, right: 18 }}
        data={points}
        aria-label="Share on time"
      >
        <CartesianGrid vertical={false} stroke="var(--border)" />
        <XAxis
          dataKey="index"
          {...AXIS}
          minTickGap={16}
          padding={{ left: 24, right: 24 }}
          tickFormatter={(index) => points[index]?.label ?? ''}
        />
        <YAxis {...AXIS} width={44} domain={[lowestFifth / 5, 1]} tickFormatter={formatShare} />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: 'var(--border-strong)' }}
          content={({ label: index }) => {
            const { label, row } = points[Number(index)] ?? {};
            return (
              <div className="tooltip">
                <strong>{label}</strong>
                On time {formatShare(row?.onTimeShare)} · before {formatShare(row?.onTimeShareBefore)}
                <span className="muted">{formatShare(row?.completeness)} of planned visits seen</span>
              </div>
            );
          }}
        />
        {SERIES.map(({ field, color, dashes }) => (
          <Line
            key={field}
            dataKey={({ row }: (typeof points)[number]) => row?.[field] ?? null}
            stroke={color}
            strokeWidth={2}
            strokeDasharray={dashes}
            dot={{ r: 3, fill: color, strokeWidth: 0 }}
            isAnimationActive={false}
          />
        ))}
      </LineChart>
      <Legend items={SERIES} />
    </>
  );
}
