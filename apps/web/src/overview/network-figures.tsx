import type { DelayWindow, Punctuality, Trip } from '@linepulse/api/answers';
import { isoTime, MINUTE } from '@linepulse/model';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { formatCount, formatDelay } from '../format/quantities.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { OnTimeFigure } from '../history/figures.tsx';
import { distinctTrips } from '../live/lists.ts';
import { useLive } from '../live/use-live.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { Figure } from '../ui/page.tsx';

/** The network's last window, unless the data has since moved on without any delays. */
function useCurrentWindow(): DelayWindow | undefined {
  const moving = { from: isoTime(useLatestTime() - MINUTE) };
  return useList<DelayWindow>('windows', { dimension: 'network' }, { moving, refresh: 'often' }).data?.at(-1);
}

export function NetworkFigures() {
  const { timeZone, timetable } = useNetwork();
  const urlOf = useViewUrl();
  const live = useLive();
  const window = useCurrentWindow();
  const punctuality = useList<Punctuality>('punctuality', { by: 'network' }, { refresh: 'seldom' }).data?.[0];

  const trips = distinctTrips(live);
  const having = (status: Trip['status']) => trips.filter((trip) => trip.status === status);
  const running = having('running');
  const withoutDelay = running.filter(({ delay }) => delay === null).length + having('unknown').length;
  const [cancelled, cancelledToday] = [having('cancelled').length, punctuality?.tripsCancelled ?? 0];
  const placed = [...live.vehicles.values()].filter(({ vehicle }) => vehicle.lat !== null).length;
  const counted = (count: number) => formatCount(live.connection === 'connecting' ? null : count);
  const since = window && `Since ${formatTime(secondsOf(window.start), timeZone, 'minute')}`;
  const windowNote = window?.partial ? `${since}, still open` : (since ?? 'No delays known');

  return (
    <>
      <dl className="figures">
        <Figure
          label="Vehicles"
          value={counted(live.vehicles.size)}
          note={placed > 0 ? `${formatCount(placed)} on the map` : 'No positions reported'}
        />
        <Figure
          label="Trips running"
          value={counted(running.length)}
          note={
            withoutDelay > 0
              ? `No delay known for ${formatCount(withoutDelay)}`
              : running.length > 0 && 'All with a known delay'
          }
        />
        <Figure label="Mean delay" value={formatDelay(window?.mean)} note={windowNote} />
        <Figure label="P90 delay" value={formatDelay(window?.p90)} note={windowNote} />
        <OnTimeFigure label="On time today" row={punctuality} />
        <Figure
          label="Cancelled trips"
          value={counted(cancelled)}
          note={cancelledToday > cancelled ? `Now; ${formatCount(cancelledToday)} so far today` : 'In the feeds now'}
        />
      </dl>
      {withoutDelay > running.length / 2 && !timetable.stopTimes && (
        <p className="notice" data-tone="warning">
          Many trips have no delay, because working it out needs a timetable with stop times. They are not counted as on
          time. <Link href={urlOf('feeds')}>See what the feeds lack</Link>
        </p>
      )}
    </>
  );
}
