import { byName } from '../format/quantities.ts';
import { distinctTrips } from '../live/lists.ts';
import type { LiveNetwork } from '../live/live-network.ts';
import { useLiveOutcome } from '../live/use-live.ts';
import { Delay } from '../ui/delay.tsx';
import { Destination } from '../ui/line-badge.tsx';
import { Loaded } from '../ui/states.tsx';

/** The running trips whose next stop is at this station. */
export function Approaching({ station }: { station: string }) {
  return <Loaded query={useLiveOutcome()}>{(live) => <Trips live={live} station={station} />}</Loaded>;
}

function Trips({ live, station }: { live: LiveNetwork; station: string }) {
  const trips = distinctTrips(live)
    .filter((trip) => trip.station === station && trip.status === 'running')
    .sort((a, b) => byName(a.lineName ?? '', b.lineName ?? ''));
  if (trips.length === 0) return <p className="muted">No trip has this as its next stop right now.</p>;
  return (
    <ul className="stack">
      {trips.map((trip) => (
        <li key={trip.key} className="row spread">
          <span className="row">
            <Destination of={trip} className="truncated" />
          </span>
          <Delay seconds={trip.delay} inWords />
        </li>
      ))}
    </ul>
  );
}
