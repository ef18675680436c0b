import type { DelayWindow, Punctuality } from '@linepulse/api/answers';
import { useList } from '../api/queries.ts';
import { countOf, formatCount, formatDelay, formatShare } from '../format/quantities.ts';
import { Figure } from '../ui/page.tsx';
import { useDateRange } from './date-range.tsx';
import type { Subject } from './delay-card.tsx';

/** Why there is no figure. */
export const LACKS: Record<Punctuality['status'], string> = {
  measured: 'No timed stop visit seen',
  'never-seen': 'No planned trip was seen',
  'no-visits': 'No stop visit seen yet',
  'not-watched': 'No planned visit fell in the time watched',
  'frequency-based': 'Runs by frequency, not to set times',
  'not-in-timetable': 'Not in the timetable',
  'no-stop-times': 'The timetable has no stop times',
  'no-timetable': 'Needs a timetable',
  'no-data': 'No data for these days',
};

/** Never without its completeness. */
export function OnTimeFigure({ label = 'On time', row }: { label?: string; row: Punctuality | undefined }) {
  const isMeasured = row && row.onTimeShare !== null;
  const note = isMeasured
    ? `${formatShare(row.completeness)} of ${countOf(row.planned ?? 0, 'visit')} seen`
    : row
      ? LACKS[row.status]
      : 'Loading…';
  return <Figure label={label} value={formatShare(row?.onTimeShare)} note={note} />;
}

/** The headline figures of a line or a station, over the dates in the URL. */
export function HistoryFigures({ dimension, id }: Subject) {
  const { times, dates } = useDateRange();
  const windows = useList<DelayWindow>('windows', { dimension, id, ...times, step: 'all' }).data;
  // A station has its figures even if it is no timepoint.
  const stops = dimension === 'station' ? 'all' : 'timepoints';
  const [delays] = windows ?? [];
  const [row] =
    useList<Punctuality>('punctuality', { by: 'network', [dimension]: id, stops, ...dates }, { refresh: 'seldom' })
      .data ?? [];
  const isPlanned = row && row.tripsPlanned !== null;
  const deleted = row?.tripsDeleted ? `; ${formatCount(row.tripsDeleted)} deleted` : '';
  return (
    <dl className="figures">
      <OnTimeFigure row={row} />
      <Figure label="Late" value={formatShare(row?.lateShare)} note="Over 5 min behind" />
      <Figure label="Early" value={formatShare(row?.earlyShare)} note="Over 1 min ahead" />
      <Figure
        label="Mean delay"
        value={formatDelay(delays?.mean)}
        note={windows && countOf(delays?.count ?? 0, 'sample')}
      />
      <Figure label="P90 delay" value={formatDelay(delays?.p90)} note={delays && `Median ${formatDelay(delays.p50)}`} />
      <Figure
        label="Cancelled trips"
        value={formatCount(row?.tripsCancelled)}
        note={
          isPlanned &&
          `Of ${formatCount(row.tripsPlanned)} planned; ${formatCount(row.tripsNeverSeen)} never seen${deleted}`
        }
      />
    </dl>
  );
}
