import type { ReactNode } from 'react';
import { useNetwork } from '../shell/network.ts';

interface PageProps {
  title: string;
  /** Where it is more than the title. */
  heading?: ReactNode;
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function PageTitle({ title }: { title: string }) {
  return <title>{`${title} · ${useNetwork().name} · Linepulse`}</title>;
}

export function Page({ title, heading = title, note, actions, children }: PageProps) {
  const { credit } = useNetwork();
  return (
    <div className="page">
      <PageTitle title={title} />
      <div>
        <header className="page-heading">
          <hgroup>
            <h1>{heading}</h1>
            <p className="muted">{note}</p>
          </hgroup>
          <div className="actions">{actions}</div>
        </header>
        {children}
        {credit && <p className="muted">Data: {credit}</p>}
      </div>
    </div>
  );
}

export function Card({ title, note, actions, children }: Omit<PageProps, 'heading'>) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <hgroup>
          <h2>{title}</h2>
          <p className="muted">{note}</p>
        </hgroup>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
