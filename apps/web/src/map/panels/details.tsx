import { X } from 'lucide-react';
import type { ReactNode } from 'react';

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
