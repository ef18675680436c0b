import type { Feed, Health, Line, Stop } from '@linepulse/api/answers';
import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useNetwork } from '../shell/network.ts';
import { allPages, answerTo, api, networkUrl, type Page, type Parameters } from './client.ts';
import { derived } from './outcome.ts';
import type { NetworkPath, PathOf, QueryOf } from './paths.ts';

const REFRESH_MS = { often: 5_000, regularly: 15_000, seldom: 60_000, never: false } as const;

interface Options {
  refresh?: keyof typeof REFRESH_MS;
  enabled?: boolean;
  /** Parameters that move with the clock. They are sent, but a change to them does not blank what is on show. */
  moving?: Parameters;
  /** Tells apart questions that differ only in what moves. */
  variant?: number;
  /** The last answer stays on show while that to new parameters loads. */
  keepsPrevious?: boolean;
  patienceMs?: number;
}

function useNetworkQuery<Answer, Data>(
  gather: (get: (cursor?: string) => Promise<Answer>) => Promise<Data>,
  path: string,
  parameters: Parameters = {},
  { refresh = 'regularly', enabled, moving, variant, keepsPrevious, patienceMs }: Options = {},
): UseQueryResult<Data> {
  const { id, timetable, latestTime } = useNetwork();
  // `useList` and `useAnswer` have checked the path against the answer and the parameters.
  const ask = (cursor: string | undefined) => (signal: AbortSignal) => {
    const params = { path: { network: id }, query: { ...parameters, ...moving, cursor } };
    return api.GET(`/api/v1/networks/{network}/${path}` as NetworkPath, { params, signal } as never);
  };
  return useQuery({
    // The first data and a new timetable each change every answer.
    queryKey: [networkUrl(id, path, parameters), variant, timetable.id, latestTime === null],
    queryFn: ({ signal }) => gather((cursor) => answerTo(ask(cursor), signal, patienceMs) as Promise<Answer>),
    refetchInterval: ({ state }) => REFRESH_MS[state.error ? 'often' : refresh],
    staleTime: refresh === 'never' ? Infinity : undefined,
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
    enabled,
  });
}

/** A whole list of the network on show. */
export const useList = <Row>(path: PathOf<Page<Row>>, parameters?: QueryOf<Page<Row>>, options?: Options) =>
  useNetworkQuery(allPages<Row>, path, parameters, options);

export const useAnswer = <Answer>(path: PathOf<Answer>, parameters?: QueryOf<Answer>, options?: Options) =>
  useNetworkQuery((get: () => Promise<Answer>) => get(), path, parameters, options);

export const useNetworks = () =>
  useQuery({
    queryKey: ['networks'],
    queryFn: ({ signal: cancel }) =>
      allPages((cursor) =>
        answerTo((signal) => api.GET('/api/v1/networks', { params: { query: { cursor } }, signal }), cancel),
      ),
    refetchInterval: REFRESH_MS.often,
  });

export const useSettings = () =>
  useQuery({
    queryKey: ['settings'],
    queryFn: ({ signal: cancel }) => answerTo((signal) => api.GET('/api/v1/settings', { signal }), cancel),
    refetchInterval: ({ state }) => !state.data && REFRESH_MS.often,
    staleTime: Infinity,
  });

export const useFeeds = () => useList<Feed>('feeds', {}, { refresh: 'often' });

/** It answers within seconds whatever is wrong, so a longer wait means that the server is silent. */
const HEALTH_PATIENCE_MS = 8_000;

export const useHealth = () => useAnswer<Health>('health', {}, { refresh: 'often', patienceMs: HEALTH_PATIENCE_MS });

export const useLineList = () => useList<Line>('lines', {}, { refresh: 'never' });

/** Null if the timetable has no such stop or station. */
export const useStop = (id: string | null) =>
  derived(useList<Stop>('stops', { id }, { refresh: 'never', enabled: id !== null }), ([stop]) => stop ?? null);

const linesById = new WeakMap<Line[], ReadonlyMap<string, Line>>();

/** The timetable's lines by id; empty without one. Every badge asks, so they share one index. */
export function useLines(): ReadonlyMap<string, Line> {
  const { data } = useLineList();
  return useMemo(() => {
    const lines = (data && linesById.get(data)) ?? new Map(data?.map((line) => [line.id, line]));
    if (data) linesById.set(data, lines);
    return lines;
  }, [data]);
}
