import { byName } from '../format/quantities.ts';
import { distinctTrips } from '../live/trips.ts';
import { useLive } from '../live/use-live.ts';
import { Delay } from '../ui/delay.tsx';
import { LineBadge } from '../ui/line-badge.tsx';

/** The running trips whose next stop is at this station. */
export function Approaching({ station }: { station: string }) {
  const trips = distinctTrips(useLive())
    .filter((trip) => trip.station === station && trip.status === 'running')
    .sort((a, b) => byName(a.lineName ?? '', b.lineName ?? ''));
  if (trips.length === 0) return <p className="muted">No trip has this as its next stop right now.</p>;
  return (
    <ul className="stack">
      {trips.map(({ key, line, lineName, headsign, delay }) => (
        <li key={key} className="row spread">
          <span className="row">
            {line !== null && <LineBadge id={line} name={lineName} />}
            <span className="truncated">{headsign}</span>
          </span>
          <Delay seconds={delay} inWords />
        </li>
      ))}
    </ul>
  );
}
