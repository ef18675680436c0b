import { useMemo } from 'react';
import { navigate, useSearch } from 'wouter/use-browser-location';
import { type Parameters, withParameters } from '../api/client.ts';
import { useNetwork } from './network.ts';

export type View =
  | 'map'
  | 'overview'
  | 'lines'
  | 'line'
  | 'station'
  | 'playback'
  | 'feeds'
  | 'departures'
  | 'trends'
  | 'time-lost'
  | 'accuracy';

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

/**
 * Changes the view's own URL; null takes a parameter out. Back undoes it, unless it is to `replace` the last step, as
 * what changes with every key or frame should.
 */
export function setParameters(changes: Record<string, string | null>, { replace = false } = {}): void {
  const url = new URL(location.href);
  const before = String(url.searchParams);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  if (String(url.searchParams) !== before) navigate(url, { replace });
}

/** Like `useState`, for one of a few values, kept in the URL. */
export function useChoice<Value extends string | number>(
  name: string,
  options: readonly { value: Value }[],
  usual: NoInfer<Value>,
): [Value, (value: Value) => void] {
  const asked = useParameters().get(name);
  return [
    options.find(({ value }) => String(value) === asked)?.value ?? usual,
    (value) => setParameters({ [name]: value === usual ? null : String(value) }),
  ];
}

/** The same for typed text. Back undoes all of the typing at once. */
export function useText(name: string): [string, (text: string) => void] {
  const text = useParameters().get(name) ?? '';
  return [text, (typed) => setParameters({ [name]: typed || null }, { replace: text !== '' && typed !== '' })];
}
