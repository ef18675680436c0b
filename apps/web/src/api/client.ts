import { QueryClient } from '@tanstack/react-query';

const API_ROOT = '/api/v1';

export type Parameters = Record<string, string | number | readonly string[] | null | undefined>;

export const queryClient = new QueryClient({
  // Loopback answers while the browser thinks that it is offline. Queries repeat by themselves, so none needs a retry.
  defaultOptions: { queries: { networkMode: 'always', retry: false, staleTime: 3_000 } },
});

export function withParameters(path: string, parameters: Parameters = {}): string {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export const apiUrl = (path: string, parameters?: Parameters): string =>
  withParameters(`${API_ROOT}/${path}`, parameters);

export const networkUrl = (network: string, path: string, parameters?: Parameters): string =>
  apiUrl(`networks/${encodeURIComponent(network)}/${path}`, parameters);

/** A server that has gone silent would otherwise leave a question loading for ever. */
const PATIENCE_MS = 60_000;

/** Throws an error whose message is fit to show. */
export async function getJson<Answer>(url: string, cancel?: AbortSignal, patienceMs = PATIENCE_MS): Promise<Answer> {
  const signal = AbortSignal.any([AbortSignal.timeout(patienceMs), ...(cancel ? [cancel] : [])]);
  const unanswered = (cause: unknown) => {
    throw new Error('Linepulse is not answering.', { cause });
  };
  const response = await fetch(url, { signal }).catch(unanswered);
  if (response.ok) return response.json().catch(unanswered);
  const problem = await response.json().catch(() => null);
  throw new Error(problem?.detail ?? `Linepulse answered with status ${response.status}.`);
}

/** Every page of a list. */
export async function getList<Row>(url: string, signal?: AbortSignal): Promise<Row[]> {
  const pageUrl = new URL(url, location.href);
  const pages: Row[][] = [];
  for (;;) {
    const { data, next } = await getJson<{ data: Row[]; next: string | null }>(pageUrl.href, signal);
    pages.push(data);
    if (next === null) return pages.flat();
    pageUrl.searchParams.set('cursor', next);
  }
}
