import type { DelayWindow, Punctuality, Trip } from '@linepulse/api/answers';
import { isoTime, MINUTE } from '@linepulse/model';
import { Link } from 'wouter';
import { derived } from '../api/outcome.ts';
import { useHealth, useList } from '../api/queries.ts';
import { formatCount, formatDelay } from '../format/quantities.ts';
import { formatDate, formatTime, secondsOf } from '../format/time.ts';
import { readOnTime } from '../history/figures.tsx';
import { LIVE_DELAY, timetableFaultOf } from '../history/meanings.ts';
import { distinctTrips } from '../live/lists.ts';
import { useLiveOutcome } from '../live/use-live.ts';
import { useLatestTime, useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { Figure, type Reading } from '../ui/states.tsx';

function useTallies() {
  return derived(useLiveOutcome(), (live) => {
    const trips = distinctTrips(live);
    const having = (status: Trip['status']) => trips.filter((trip) => trip.status === status);
    const running = having('running');
    return {
      vehicles: live.vehicles.size,
      placed: [...live.vehicles.values()].filter(({ vehicle }) => vehicle.lat !== null).length,
      running: running.length,
      withoutDelay: running.filter(({ delay }) => delay === null).length + having('unknown').length,
      cancelled: having('cancelled').length,
    };
  });
}

const NO_DATA = { lack: 'No data has come yet' };

export function NetworkFigures() {
  const { origin, timeZone, latestTime, timetable } = useNetwork();
  const hasFeeds = origin !== 'stored';
  const urlOf = useViewUrl();
  const tallies = useTallies();
  const timetableFault = timetableFaultOf(timetable, useHealth().data?.problems);
  // The last window, unless the data has since moved on without any delays.
  const moving = { from: isoTime(useLatestTime() - MINUTE) };
  const windows = useList<DelayWindow>('windows', { dimension: 'network' }, { moving, refresh: 'often' });
  const punctuality = useList<Punctuality>('punctuality', { by: 'network' }, { refresh: 'seldom' });
  const day = punctuality.data?.[0];

  const counted = (count: number, note: string | false): Reading =>
    latestTime === null ? NO_DATA : { value: formatCount(count), note };
  const readDelay = (figure: 'mean' | 'p90', name: string) => (rows: DelayWindow[]) => {
    const window = rows.at(-1);
    if (!window) return latestTime === null ? NO_DATA : { lack: 'No running trip has a known delay' };
    const since = formatTime(secondsOf(window.start), timeZone, 'minute');
    return {
      value: formatDelay(window[figure]),
      note: `${name} since ${since}${window.partial ? ', still open' : ''}`,
    };
  };
  const lacksDelays =
    windows.data?.length === 0 || (tallies.data && tallies.data.withoutDelay > tallies.data.running / 2);

  return (
    <>
      <dl className="figures">
        {hasFeeds && (
          <Figure
            label="Vehicles"
            query={tallies}
            read={({ vehicles, placed }) =>
              counted(vehicles, placed > 0 ? `${formatCount(placed)} on the map` : 'No positions reported')
            }
          />
        )}
        {hasFeeds && (
          <Figure
            label="Trips running"
            query={tallies}
            read={({ running, withoutDelay }) =>
              counted(
                running,
                withoutDelay > 0
                  ? `No delay known for ${formatCount(withoutDelay)}`
                  : running > 0 && 'All with a known delay',
              )
            }
          />
        )}
        <Figure label={LIVE_DELAY} query={windows} read={readDelay('mean', 'Mean')} />
        <Figure label="Live P90" query={windows} read={readDelay('p90', 'Nine in ten below it')} />
        <Figure
          label={day?.days ? `On time, ${formatDate(day.to)}` : 'On time'}
          query={punctuality}
          read={readOnTime}
        />
        {hasFeeds && (
          <Figure
            label="Cancelled now"
            query={tallies}
            read={({ cancelled }) => counted(cancelled, 'Trips in the feeds')}
          />
        )}
      </dl>
      {latestTime !== null && lacksDelays && timetableFault && (
        <p className="notice" data-tone="warning">
          Trips without a known delay are left out, and not counted as on time. {timetableFault}{' '}
          <Link href={urlOf('feeds')}>See what the feeds lack</Link>
        </p>
      )}
    </>
  );
}
