import { useMemo } from 'react';
import { navigate, useSearch } from 'wouter/use-browser-location';
import { type Parameters, withParameters } from '../api/client.ts';
import { useNetwork } from './network.ts';

export type View = 'map' | 'overview' | 'lines' | 'line' | 'station' | 'playback' | 'feeds';

/** Ids go in the query, since a path cannot hold every one: `..` is a valid id. */
export const viewUrl = (network: string, view: View, parameters?: Parameters): string =>
  withParameters(`/networks/${encodeURIComponent(network)}/${view}`, parameters);

export function useViewUrl(): (view: View, parameters?: Parameters) => string {
  const { id } = useNetwork();
  return (view, parameters) => viewUrl(id, view, parameters);
}

export function useParameters(): URLSearchParams {
  const search = useSearch();
  return useMemo(() => new URLSearchParams(search), [search]);
}

/** Changes the view's own URL; null takes a parameter out. */
export function setParameters(changes: Record<string, string | null>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  navigate(url, { replace: true });
}
