import type { DelayWindow } from '@linepulse/api/answers';
import { at } from '@linepulse/base';
import { DAY } from '@linepulse/model';
import {
  Area,
  CartesianGrid,
  ComposedChart,
  type DotItemDotProps,
  Line,
  ReferenceArea,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { countOf, formatDelay } from '../format/quantities.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Legend } from '../ui/delay.tsx';
import { Empty } from '../ui/states.tsx';
import { delayAxis, timeAxis } from './axes.ts';
import { type TrendPoint, trendPoints } from './trend-points.ts';
import './charts.css';

const LEAST_STEPS = 8;
const MEAN = { label: 'Mean', color: 'var(--accent)' };
const P90 = { label: 'P90: nine in ten are below it', color: '#e07b28' };
const OPEN = { label: 'Still open', color: 'var(--border)' };

export function DelayTrend({ windows, stepSeconds }: { windows: DelayWindow[]; stepSeconds: number }) {
  const { timeZone } = useNetwork();
  if (windows.length === 0) {
    return (
      <Empty title="No live delay is known for this time">
        No data was collected, or no running trip had a delay from its feed or its position.
      </Empty>
    );
  }
  const points = trendPoints(windows, stepSeconds);
  const from = secondsOf(at(windows, 0).start);
  const end = secondsOf(at(windows, windows.length - 1).start) + stepSeconds;
  const to = Math.max(end, from + LEAST_STEPS * stepSeconds);
  const open = windows.find(({ partial }) => partial);

  const series = (figure: 'mean' | 'p90', color: string) => ({
    dataKey: ({ window }: TrendPoint) => window?.[figure] ?? null,
    stroke: color,
    strokeWidth: 2,
    isAnimationActive: false,
    // A point with no neighbour has no line to show it.
    dot: ({ cx, cy, index }: DotItemDotProps) => {
      const { window } = at(points, index);
      const isAlone = !points[index - 1]?.window && !points[index + 1]?.window;
      if (!window || !(isAlone || window.partial)) return null;
      return (
        <circle
          cx={cx}
          cy={cy}
          r={3.5}
          stroke={color}
          strokeWidth={2}
          fill={window.partial ? 'var(--surface)' : color}
        />
      );
    },
  });

  return (
    <>
      <ComposedChart
        responsive
        className="chart"
        height={260}
        margin={{ top: 8, right: 18 }}
        data={points}
        aria-label="Mean and P90 live delay over time"
      >
        {open && (
          <ReferenceArea x1={secondsOf(open.start)} x2={end} fill={OPEN.color} fillOpacity={0.55} zIndex={-200} />
        )}
        <CartesianGrid vertical={false} stroke="var(--border)" />
        <XAxis dataKey="time" {...timeAxis(from, to, timeZone)} />
        <YAxis {...delayAxis(windows.flatMap(({ mean, p90 }) => [mean, p90]))} />
        <ReferenceLine y={0} stroke="var(--border-strong)" />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: 'var(--border-strong)' }}
          content={({ label }) => (
            <WindowTip window={points.find(({ time }) => time === label)?.window} isDay={stepSeconds >= DAY} />
          )}
        />
        <Area {...series('mean', MEAN.color)} fill={MEAN.color} fillOpacity={0.08} />
        <Line {...series('p90', P90.color)} />
      </ComposedChart>
      <Legend items={open ? [MEAN, P90, OPEN] : [MEAN, P90]} />
    </>
  );
}

function WindowTip({ window, isDay }: { window: DelayWindow | undefined; isDay: boolean }) {
  const { timeZone } = useNetwork();
  if (!window) return null;
  return (
    <div className="tooltip">
      <strong>{formatTime(secondsOf(window.start), timeZone, isDay ? 'date' : 'dayAndMinute')}</strong>
      Mean {formatDelay(window.mean)} · P90 {formatDelay(window.p90)}
      <span className="muted">
        {countOf(window.count, 'sample')}
        {window.partial && ' so far'}
      </span>
    </div>
  );
}
