import { QueryClient } from '@tanstack/react-query';
import createClient from 'openapi-fetch';
import type { Json, paths } from './paths.ts';

export const api = createClient<paths, Json>();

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

export const networkUrl = (network: string, path: string, parameters?: Parameters): string =>
  withParameters(`/api/v1/networks/${encodeURIComponent(network)}/${path}`, parameters);

/** A server that has gone silent would otherwise leave a question loading for ever. */
const PATIENCE_MS = 60_000;

type Ask<Data> = (signal: AbortSignal) => Promise<{ data?: Data; error?: { detail: string }; response: Response }>;

/** Throws an error whose message is fit to show. */
export async function answerTo<Data>(ask: Ask<Data>, cancel: AbortSignal, patienceMs = PATIENCE_MS): Promise<Data> {
  const signal = AbortSignal.any([AbortSignal.timeout(patienceMs), cancel]);
  const { data, error, response } = await ask(signal).catch((cause) => {
    throw new Error('Linepulse is not answering.', { cause });
  });
  if (data === undefined) throw new Error(error?.detail ?? `Linepulse answered with status ${response.status}.`);
  return data;
}

/** For what is no part of the API. */
export const getJson = <Answer>(url: string, cancel: AbortSignal): Promise<Answer> =>
  answerTo(async (signal) => {
    const response = await fetch(url, { signal });
    return { response, data: response.ok ? await response.json() : undefined };
  }, cancel);

export interface Page<Row> {
  data: Row[];
  next: string | null;
}

export async function allPages<Row>(getPage: (cursor?: string) => Promise<Page<Row>>): Promise<Row[]> {
  let page = await getPage();
  const pages = [page.data];
  while (page.next !== null) {
    page = await getPage(page.next);
    pages.push(page.data);
  }
  return pages.flat();
}
