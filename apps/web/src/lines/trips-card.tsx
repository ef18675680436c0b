import type { Punctuality, TimeDistance } from '@linepulse/api/answers';
import { range } from '@linepulse/base';
import { HOUR, isoTime, MINUTE } from '@linepulse/model';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { DateTime } from 'luxon';
import { useAnswer } from '../api/queries.ts';
import { formatDate, formatHour, formatTime, inZone, secondsOf } from '../format/time.ts';
import { isoDate, useDateRange } from '../history/date-range.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { setParameters, useParameters } from '../shell/urls.ts';
import { DataCard } from '../ui/data-card.tsx';
import type { LineDirection } from './heat-map-card.tsx';
import { TimeDistanceDiagram } from './time-distance.tsx';

const SPAN_SECONDS = 1.5 * HOUR;
const ROUND_SECONDS = 10 * MINUTE;

const timeOf = (day: string, hour: number, zone: string) => DateTime.fromISO(day, { zone }).set({ hour }).toSeconds();

/** Where the diagram ends: as the URL says, or now if the line is running, or after the busiest hour of its last day. */
function useEnd(hours: Punctuality[]) {
  const { timeZone } = useNetwork();
  const { start, end } = useDateRange();
  const latest = useLatestTime();
  const asked = secondsOf(useParameters().get('until') ?? '');
  const last = Math.ceil(end / ROUND_SECONDS) * ROUND_SECONDS;
  const visitsOf = ({ observed, planned }: Punctuality) => (observed ?? 0) * 1000 + (planned ?? 0);
  // Without planned times nothing is counted, and a row itself shows that trips ran.
  const served = hours.filter((row) => row.hour !== null && (row.planned === null || visitsOf(row) > 0));
  const endOf = ({ day, hour }: Punctuality) => timeOf(day ?? '', hour ?? 0, timeZone) + HOUR;
  const [busiest] = served.filter(({ day }) => day === served.at(-1)?.day).sort((a, b) => visitsOf(b) - visitsOf(a));
  const isRunning = end === latest && served.some((row) => endOf(row) > latest - HOUR);
  const opening = busiest && !isRunning ? endOf(busiest) : last;
  return { to: Math.min(asked > start ? asked : opening, last), start, last };
}

const csvOf = ({ line, direction, trips, stops }: TimeDistance) =>
  trips.flatMap(({ calls, tripKey: _, ...trip }) =>
    calls.map(({ stopIndex, ...call }) => ({ line, direction, ...trip, ...stops[stopIndex], ...call })),
  );

/** @param hours the direction's visits by day and hour */
export function TripsCard({ line, direction, hours }: LineDirection & { hours: Punctuality[] }) {
  const { timeZone } = useNetwork();
  const { to, start, last } = useEnd(hours);
  const from = to - SPAN_SECONDS;
  const moveTo = (time: number) => setParameters({ until: isoTime(Math.min(time, last)) });
  const lastHour = inZone(to - 1, timeZone);
  const day = isoDate(lastHour);
  const days = [...new Set([day, ...hours.flatMap((row) => row.day ?? [])])].sort();
  return (
    <DataCard
      title="Planned and observed trips"
      counts={`${formatTime(from, timeZone, 'dayAndMinute')} to ${formatTime(to, timeZone, 'minute')}, at every stop. A trip to the right of its plan is late; lines that close up are bunching.`}
      query={useAnswer<TimeDistance>('time-distance', { line, direction, from: isoTime(from), to: isoTime(to) })}
      csv={csvOf}
      actions={
        <>
          <select
            aria-label="Day"
            value={day}
            onChange={({ target }) => moveTo(timeOf(target.value, lastHour.hour, timeZone) + HOUR)}
          >
            {days.map((one) => (
              <option key={one} value={one}>
                {formatDate(one)}
              </option>
            ))}
          </select>
          <select
            aria-label="Hour"
            value={lastHour.hour}
            onChange={({ target }) => moveTo(timeOf(day, Number(target.value), timeZone) + HOUR)}
          >
            {range(24).map((hour) => (
              <option key={hour} value={hour} disabled={timeOf(day, hour, timeZone) >= last}>
                {formatHour(hour)}
              </option>
            ))}
          </select>
          <button
            type="button"
            className="button"
            aria-label="An hour earlier"
            disabled={from <= start}
            onClick={() => moveTo(to - HOUR)}
          >
            <ChevronLeft aria-hidden />
          </button>
          <button
            type="button"
            className="button"
            aria-label="An hour later"
            disabled={to >= last}
            onClick={() => moveTo(to + HOUR)}
          >
            <ChevronRight aria-hidden />
          </button>
        </>
      }
    >
      {(diagram) => <TimeDistanceDiagram diagram={diagram} />}
    </DataCard>
  );
}
