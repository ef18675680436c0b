import type { Alert, TrailPoint, Vehicle } from '@linepulse/api/answers';
import { ArrowRight } from 'lucide-react';
import { Link } from 'wouter';
import { useList } from '../../api/queries.ts';
import { StopsAhead } from '../../departures/stops-ahead.tsx';
import { formatDuration, formatSpeed, UNKNOWN } from '../../format/quantities.ts';
import { formatTime, secondsOf } from '../../format/time.ts';
import { LIVE_DELAY } from '../../history/meanings.ts';
import { useLive, useLiveOutcome } from '../../live/use-live.ts';
import { useNetwork } from '../../shell/network.ts';
import { useViewUrl } from '../../shell/urls.ts';
import { Alerts } from '../../ui/alerts.tsx';
import { Delay } from '../../ui/delay.tsx';
import { Destination } from '../../ui/line-badge.tsx';
import { Facts } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Details } from './details.tsx';
import { concernsJourney } from './journey-alerts.ts';
import { SpeedLegend } from './layers.tsx';

interface JourneyProps {
  vehicleKey: string;
  trail: TrailPoint[] | undefined;
  onClose(): void;
}

export function Journey({ vehicleKey, trail, onClose }: JourneyProps) {
  const { vehicles, clock } = useLive();
  const live = useLiveOutcome();
  const urlOf = useViewUrl();
  const moving = vehicles.get(vehicleKey);
  if (!moving) {
    return (
      <Details label="Journey" heading="Journey" onClose={onClose}>
        <Loaded query={live}>{() => <p className="muted">This vehicle is not in the feeds now.</p>}</Loaded>
      </Details>
    );
  }
  const { id, label, line, stop, stopName, delay, speed } = moving.vehicle;
  const heading = <Destination of={moving.vehicle} otherwise={`Vehicle ${label ?? id}`} />;
  const age = formatDuration(Math.max(0, clock.now(performance.now()) - moving.time));
  return (
    <Details label="Journey" heading={heading} onClose={onClose}>
      <Facts
        facts={{
          [LIVE_DELAY]: <Delay seconds={delay} inWords />,
          Speed: formatSpeed(speed ?? trail?.at(-1)?.speed),
          'Next stop': stopName ?? stop ?? UNKNOWN,
        }}
      />
      {trail && <TrailLegend trail={trail} />}
      {line !== null && <JourneyAlerts line={line} vehicle={moving.vehicle} />}
      {moving.vehicle.tripKey !== null && <StopsAhead tripKey={moving.vehicle.tripKey} />}
      <p className="muted">
        Vehicle {label ?? id} · position {age} old
      </p>
      {line !== null && (
        <Link className="button" href={urlOf('line', { id: line })}>
          How this line is running <ArrowRight aria-hidden />
        </Link>
      )}
    </Details>
  );
}

function TrailLegend({ trail }: { trail: TrailPoint[] }) {
  const { timeZone } = useNetwork();
  const [first, second] = trail;
  if (!first || !second) return <p className="muted">Its trail will show once it has moved.</p>;
  return (
    <div className="stack">
      <h3 className="muted">Trail since {formatTime(secondsOf(first.time), timeZone, 'minute')}, in km/h</h3>
      <SpeedLegend />
    </div>
  );
}

function JourneyAlerts({ line, vehicle }: { line: string; vehicle: Vehicle }) {
  const query = useList<Alert>('alerts', { line });
  const trip = [...useLive().trips.values()].find(({ key }) => key === vehicle.tripKey);
  return (
    <Loaded query={query} subject="Alerts" isQuiet>
      {(all) => {
        const alerts = all.filter((alert) => concernsJourney(alert, vehicle, trip));
        return alerts.length > 0 && <Alerts alerts={alerts} />;
      }}
    </Loaded>
  );
}
