import { ArrowRight } from 'lucide-react';
import { Link } from 'wouter';
import type { Outcome } from '../api/outcome.ts';
import { formatSpeed } from '../format/quantities.ts';
import { formatTime, inZone } from '../format/time.ts';
import { isoDate } from '../history/date-range.ts';
import { LIVE_DELAY } from '../history/meanings.ts';
import { Details } from '../map/panels/details.tsx';
import type { Marker } from '../map/vehicles/marker.ts';
import { useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { Delay } from '../ui/delay.tsx';
import { Destination } from '../ui/line-badge.tsx';
import { Facts } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';

interface PastJourneyProps {
  vehicleKey: string;
  markers: Outcome<Marker[]>;
  onClose(): void;
}

/** A vehicle as it was at the moment on show. */
export function PastJourney({ vehicleKey, markers, onClose }: PastJourneyProps) {
  const marker = markers.data?.find(({ key }) => key === vehicleKey);
  const heading = marker ? <Destination of={marker.vehicle} otherwise={`Vehicle ${marker.vehicle.id}`} /> : 'Journey';
  return (
    <Details label="Journey" heading={heading} onClose={onClose}>
      <Loaded query={markers}>
        {() =>
          marker ? (
            <Report marker={marker} />
          ) : (
            <p className="muted">No position of this vehicle is stored for this moment.</p>
          )
        }
      </Loaded>
    </Details>
  );
}

function Report({ marker: { time, vehicle } }: { marker: Marker }) {
  const { timeZone } = useNetwork();
  const urlOf = useViewUrl();
  const day = isoDate(inZone(time, timeZone));
  return (
    <>
      <Facts
        facts={{
          [LIVE_DELAY]: <Delay seconds={vehicle.delay} inWords />,
          Speed: vehicle.speed === null ? 'Not reported' : formatSpeed(vehicle.speed),
          'Position of': formatTime(time, timeZone, 'full'),
        }}
      />
      {vehicle.line !== null && (
        <Link className="button" href={urlOf('line', { id: vehicle.line, from: day, to: day })}>
          How this line ran that day <ArrowRight aria-hidden />
        </Link>
      )}
    </>
  );
}
