import type { Alert } from '@linepulse/api/answers';
import { ArrowRight, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useList } from '../../api/queries.ts';
import { useViewUrl } from '../../shell/urls.ts';
import { Approaching } from '../../stations/approaching.tsx';
import { KnownStop, usePlace } from '../../stations/known-stop.tsx';
import { Alerts } from '../../ui/alerts.tsx';
import { Loaded } from '../../ui/states.tsx';

interface DetailsProps {
  label: string;
  heading: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** The panel for what is selected on the map. */
export function Details({ label, heading, onClose, children }: DetailsProps) {
  return (
    <section className="panel details" aria-label={label} onKeyDown={({ key }) => key === 'Escape' && onClose()}>
      <div className="row spread">
        <h2 className="row">{heading}</h2>
        <button type="button" className="icon-button" aria-label="Close" onClick={onClose}>
          <X aria-hidden />
        </button>
      </div>
      <div className="stack">{children}</div>
    </section>
  );
}

export function StopDetails({ id, onClose }: { id: string; onClose(): void }) {
  const urlOf = useViewUrl();
  const query = usePlace(id);
  const alerts = useList<Alert>('alerts', { stop: id });
  const heading = query.data ? <span dir="auto">{query.data.name ?? id}</span> : 'Stop';
  return (
    <Details label="Stop" heading={heading} onClose={onClose}>
      <KnownStop id={id} query={query}>
        {({ station }) => (
          <>
            <h3 className="muted">Next to call here</h3>
            <Approaching station={station} />
            <Loaded query={alerts} subject="Alerts" isQuiet>
              {(active) => active.length > 0 && <Alerts alerts={active} />}
            </Loaded>
            <Link className="button" href={urlOf('station', { id: station })}>
              Delays and punctuality here <ArrowRight aria-hidden />
            </Link>
          </>
        )}
      </KnownStop>
    </Details>
  );
}
