import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';

export function Loading({ children = 'Loading…' }: { children?: ReactNode }) {
  return (
    <div className="placeholder muted" aria-busy>
      {children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="placeholder">
      <strong>{title}</strong>
      <p className="muted">{children}</p>
    </div>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

/** Says what is going on until the answer is there, and when it could not be refreshed. */
export function Loaded<Data>({ query: { data, error }, children }: LoadedProps<Data>) {
  if (data === undefined) return error ? <Empty title="This could not be loaded">{error.message}</Empty> : <Loading />;
  return (
    <>
      {error && (
        <p className="notice" data-tone="warning">
          This may be out of date. {error.message}
        </p>
      )}
      {children(data)}
    </>
  );
}
