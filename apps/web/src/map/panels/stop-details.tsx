import type { Alert, Stop } from '@linepulse/api/answers';
import { ArrowRight } from 'lucide-react';
import { Link } from 'wouter';
import { useList } from '../../api/queries.ts';
import { useViewUrl } from '../../shell/urls.ts';
import { Approaching } from '../../stations/approaching.tsx';
import { Alerts } from '../../ui/alerts.tsx';
import { Details } from './details.tsx';

export function StopDetails({ id, onClose }: { id: string; onClose(): void }) {
  const urlOf = useViewUrl();
  const stop = useList<Stop>('stops', { id }, { refresh: 'never' }).data?.[0];
  const { data: alerts = [] } = useList<Alert>('alerts', { stop: id });
  const station = stop?.station ?? id;
  return (
    <Details label="Stop" heading={<span dir="auto">{stop?.name ?? id}</span>} onClose={onClose}>
      <h3 className="muted">Next to call here</h3>
      <Approaching station={station} />
      {alerts.length > 0 && <Alerts alerts={alerts} />}
      <Link className="button" href={urlOf('station', { id: station })}>
        Delays and punctuality here <ArrowRight aria-hidden />
      </Link>
    </Details>
  );
}
