// The one way to show what comes from the server: loading, failed, lacking for a reason, out of date, or there.
import type { ReactNode } from 'react';
import { failureOf, type Outcome } from '../api/outcome.ts';
import { UNKNOWN } from '../format/quantities.ts';

export function Loading({ children = 'Loading…' }: { children?: ReactNode }) {
  return (
    <div className="placeholder muted" data-state="loading" aria-busy>
      {children}
    </div>
  );
}

/** Only for what an answer has shown to be missing. The title is the reason. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="placeholder" data-state="empty">
      <strong>{title}</strong>
      <p className="muted">{children}</p>
    </div>
  );
}

interface LoadedProps<Data> {
  query: Outcome<Data>;
  /** What is asked for, where no heading says so: `Alerts`. */
  subject?: string;
  /** For an aside, which takes no room while it loads, and one line if it fails. */
  isQuiet?: boolean;
  children(data: Data): ReactNode;
}

/** Its children see only a real answer, so they cannot take a failure for an empty one. */
export function Loaded<Data>({ query, subject = 'This', isQuiet = false, children }: LoadedProps<Data>) {
  const error = failureOf(query);
  if (query.data === undefined) {
    if (!error) return !isQuiet && <Loading />;
    return (
      <div className={isQuiet ? 'notice' : 'placeholder'} data-state="failed">
        <strong>{subject} could not be loaded</strong>
        <p className="muted">{error.message}</p>
      </div>
    );
  }
  return (
    <>
      {error && (
        <p className="notice" data-tone="warning" data-state="stale">
          {subject} may be out of date. {error.message}
        </p>
      )}
      {children(query.data)}
    </>
  );
}

/** A value, or else why there is none. */
export type Reading = { value: string; note?: ReactNode } | { lack: ReactNode };

interface FigureProps<Data> {
  label: string;
  query: Outcome<Data>;
  read(data: Data): Reading;
}

function describe<Data>({ query, read }: FigureProps<Data>) {
  const error = failureOf(query);
  if (query.data === undefined) {
    return error ? { state: 'failed', note: 'Could not be loaded' } : { state: 'loading', note: 'Loading…' };
  }
  const reading = read(query.data);
  const value = 'value' in reading ? reading.value : undefined;
  if (error) return { state: 'stale', value, note: 'Could not be refreshed' };
  return 'lack' in reading ? { state: 'empty', note: reading.lack } : { state: 'known', value, note: reading.note };
}

/** A headline number, inside a `<dl className="figures">`. */
export function Figure<Data>(props: FigureProps<Data>) {
  const { state, value = UNKNOWN, note } = describe(props);
  return (
    <div data-state={state} aria-busy={state === 'loading'}>
      <dt>{props.label}</dt>
      <dd className="figure">{value}</dd>
      <dd className="muted">{note}</dd>
    </div>
  );
}
