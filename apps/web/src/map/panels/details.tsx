import { ArrowRight, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Board } from '../../departures/board.tsx';
import { useViewUrl } from '../../shell/urls.ts';
import { KnownStop, usePlace } from '../../stations/known-stop.tsx';

const MOST_DEPARTURES = 8;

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
  const heading = query.data ? <span dir="auto">{query.data.name ?? id}</span> : 'Stop';
  return (
    <Details label="Stop" heading={heading} onClose={onClose}>
      <KnownStop id={id} query={query}>
        {({ station }) => (
          <>
            <Board stop={id} most={MOST_DEPARTURES} />
            <Link className="button" href={urlOf('departures', { stop: id })}>
              More departures <ArrowRight aria-hidden />
            </Link>
            <Link className="button" href={urlOf('station', { id: station })}>
              Delays and punctuality here <ArrowRight aria-hidden />
            </Link>
          </>
        )}
      </KnownStop>
    </Details>
  );
}
