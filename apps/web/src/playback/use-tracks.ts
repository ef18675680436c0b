import type { PlaybackTrack } from '@linepulse/api/answers';
import { floorTo, isoTime, MINUTE } from '@linepulse/model';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { getJson, networkUrl } from '../api/client.ts';
import { useNetwork } from '../shell/network.ts';
import { LONGEST_SILENCE_SECONDS } from './tracks.ts';

const CHUNK_SECONDS = 10 * MINUTE;
/** A large network's chunk is megabytes, and an hour can pass in seconds. */
const KEEP_MS = 20_000;

function useChunk(start: number, endOfData: number) {
  // Chunks overlap, so that a vehicle glides from one into the next.
  const from = start - LONGEST_SILENCE_SECONDS;
  const to = Math.min(start + CHUNK_SECONDS + LONGEST_SILENCE_SECONDS, endOfData + 1);
  const url = networkUrl(useNetwork().id, 'positions/playback', { from: isoTime(from), to: isoTime(to) });
  return useQuery({
    queryKey: [url],
    queryFn: async ({ signal }) => ({ from, tracks: (await getJson<{ tracks: PlaybackTrack[] }>(url, signal)).tracks }),
    enabled: start <= endOfData,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.error !== null && 5_000,
    staleTime: Infinity,
    gcTime: KEEP_MS,
  });
}

/** The stored positions around `time`. Those that follow are fetched meanwhile. */
export function useTracks(time: number, endOfData: number) {
  const start = floorTo(time, CHUNK_SECONDS);
  const { data, error } = useChunk(start, endOfData);
  useChunk(start + CHUNK_SECONDS, endOfData);
  return {
    from: data?.from ?? 0,
    tracks: data?.tracks ?? [],
    isReady: data?.from === start - LONGEST_SILENCE_SECONDS,
    error,
  };
}
