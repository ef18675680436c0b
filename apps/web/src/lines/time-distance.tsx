import type { TimeDistance } from '@linepulse/api/answers';
import { useId } from 'react';
import { CartesianGrid, ComposedChart, usePlotArea, XAxis, YAxis } from 'recharts';
import { AXIS, timeAxis } from '../charts/axes.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Legend } from '../ui/delay.tsx';
import { Empty } from '../ui/states.tsx';
import { type Run, runsOf } from './trip-paths.ts';

const LEGEND = [
  { label: 'Observed', color: 'var(--accent)' },
  { label: 'Planned (dotted)', color: 'var(--text-muted)' },
  { label: 'Cancelled (dashed)', color: 'var(--bad)' },
  { label: 'Not watched', color: 'var(--fill)' },
];
const LETTER_PIXELS = 7;

export function TimeDistanceDiagram({ diagram }: { diagram: TimeDistance }) {
  const { timeZone, timetable } = useNetwork();
  const { stops, trips, watched } = diagram;
  if (trips.length === 0 && watched.length === 0)
    return <Empty title="No data for this time">No feed was being read then.</Empty>;
  if (trips.length === 0) {
    const plan = timetable.stopTimes ? 'The timetable has none' : 'No timetable gives planned times';
    return <Empty title="No trips in this time">{plan}, and none was seen at a stop.</Empty>;
  }
  const [from, to] = [secondsOf(diagram.from), secondsOf(diagram.to)];
  const length = stops.at(-1)?.distance || 1;
  const names = new Map(stops.map(({ distance, name, station }) => [distance, name ?? station]));
  const letters = innerWidth < 600 ? 13 : 22;
  const shortName = (distance: number) => {
    // The chart would break a name at its spaces.
    const name = (names.get(distance) ?? '').replaceAll(' ', '\u00a0');
    return name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
  };
  const corners = [
    { time: from, distance: 0 },
    { time: to, distance: length },
  ];
  return (
    <>
      <ComposedChart
        responsive
        className="chart time-distance"
        height={440}
        data={corners}
        margin={{ top: 8, right: 16 }}
        aria-label="Trips by time and distance"
      >
        <XAxis dataKey="time" {...timeAxis(from, to, timeZone)} />
        <YAxis
          {...AXIS}
          dataKey="distance"
          type="number"
          reversed
          allowDataOverflow
          domain={[0, length]}
          ticks={[...names.keys()]}
          tickFormatter={shortName}
          interval="preserveStartEnd"
          minTickGap={0}
          width={(letters + 1) * LETTER_PIXELS}
        />
        <CartesianGrid stroke="var(--border)" syncWithTicks />
        <Trips diagram={diagram} from={from} to={to} length={length} />
      </ComposedChart>
      <Legend items={LEGEND} />
    </>
  );
}

interface TripsProps {
  diagram: TimeDistance;
  from: number;
  to: number;
  length: number;
}

function Trips({ diagram: { stops, trips, watched }, from, to, length }: TripsProps) {
  const { timeZone } = useNetwork();
  const area = usePlotArea();
  const clip = useId();
  if (!area) return null;
  const x = (time: number) => area.x + ((time - from) / (to - from)) * area.width;
  const y = (stopIndex: number) => area.y + ((stops[stopIndex]?.distance ?? 0) / length) * area.height;
  // The last step has no length, and makes a dot of a run with one point.
  const pathOf = (runs: Run[]) =>
    runs.map((run) => `M${run.map(({ time, stopIndex }) => `${x(time)},${y(stopIndex)}`).join('L')}h0`).join('');
  const unwatched = [from, ...watched.map((span) => secondsOf(span.to))].map((start, index) => {
    const next = watched[index];
    return { start, end: next ? secondsOf(next.from) : to };
  });
  return (
    <g clipPath={`url(#${clip})`}>
      <clipPath id={clip}>
        <rect {...area} y={area.y - 2} height={area.height + 4} />
      </clipPath>
      {unwatched.map(({ start, end }) => (
        <rect
          key={`${start} ${end}`}
          {...area}
          x={x(start)}
          width={Math.max(0, x(end) - x(start))}
          fill="var(--text-muted)"
          opacity={0.09}
        />
      ))}
      {trips.map(({ tripKey, tripId, headsign, status, calls }) => {
        const [planned, actual] = [runsOf(calls, 'planned'), runsOf(calls, 'actual')];
        const start = (planned[0] ?? actual[0])?.[0]?.time ?? from;
        return (
          <g key={`${tripKey} ${tripId} ${start}`} className="trip">
            <title>{[formatTime(start, timeZone, 'minute'), headsign, tripId].filter(Boolean).join(' · ')}</title>
            <path className={status === 'cancelled' ? 'cancelled' : 'planned'} d={pathOf(planned)} />
            <path className="observed" d={pathOf(actual)} />
          </g>
        );
      })}
    </g>
  );
}
