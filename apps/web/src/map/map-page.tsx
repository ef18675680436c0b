import type { TrailPoint } from '@linepulse/api/answers';
import { useList, useStop } from '../api/queries.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { useParameters } from '../shell/urls.ts';
import { NetworkMap, select } from './network-map.tsx';
import { AreaDetails } from './panels/areas.tsx';
import { Controls } from './panels/controls.tsx';
import { StopDetails } from './panels/details.tsx';
import { LiveSummary } from './panels/fleet-summary.tsx';
import { Journey } from './panels/journey.tsx';
import { Search } from './panels/search.tsx';
import type { Fleet } from './vehicles/marker.ts';

export default function MapPage() {
  const live = useLiveNetwork();
  const parameters = useParameters();
  const [vehicleKey, stop] = [parameters.get('vehicle'), parameters.get('stop')];
  const area = parameters.get('area');
  const { data: chosenStop } = useStop(stop);
  const vehicleId = vehicleKey?.slice(vehicleKey.indexOf('/') + 1);
  const { data: trail } = useList<TrailPoint>(
    `vehicles/${encodeURIComponent(vehicleId ?? '')}/trail`,
    {},
    { enabled: Boolean(vehicleId), refresh: 'often' },
  );
  const fleet: Fleet = (nowMs) => ({
    time: live.clock.now(nowMs),
    markers: [...live.vehicles.values()].filter((vehicle) => vehicle.advance(nowMs)),
  });

  return (
    <NetworkMap title="Map" fleet={fleet} pace={1} selectedKey={vehicleKey} trail={trail} stop={chosenStop}>
      {(map) => (
        <>
          <Controls head={<Search map={map} />} summary={<LiveSummary />} hasSpeeds />
          {vehicleKey !== null && <Journey vehicleKey={vehicleKey} trail={trail} onClose={() => select(null)} />}
          {stop !== null && <StopDetails id={stop} onClose={() => select(null)} />}
          {area !== null && <AreaDetails id={area} onClose={() => select(null)} />}
        </>
      )}
    </NetworkMap>
  );
}
