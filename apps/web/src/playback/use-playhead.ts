import { floorTo, isoTime, MINUTE } from '@linepulse/model';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { answerTo, api } from '../api/client.ts';
import { failureOf } from '../api/outcome.ts';
import { secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { setParameters, useChoice, useParameters } from '../shell/urls.ts';
import { LONGEST_SILENCE_SECONDS } from './tracks.ts';

const CHUNK_SECONDS = 10 * MINUTE;
/** A large network's chunk is megabytes, and an hour can pass in seconds. */
const KEEP_MS = 20_000;

function useChunk(start: number, endOfData: number) {
  // Chunks overlap, so that a vehicle glides from one into the next.
  const from = start - LONGEST_SILENCE_SECONDS;
  const to = Math.min(start + CHUNK_SECONDS + LONGEST_SILENCE_SECONDS, endOfData + 1);
  const params = { path: { network: useNetwork().id }, query: { from: isoTime(from), to: isoTime(to) } };
  const ask = (signal: AbortSignal) => api.GET('/api/v1/networks/{network}/positions/playback', { params, signal });
  return useQuery({
    queryKey: ['playback', params],
    queryFn: async ({ signal }) => ({ from, tracks: (await answerTo(ask, signal)).tracks }),
    enabled: start <= endOfData,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.error !== null && 5_000,
    staleTime: Infinity,
    gcTime: KEEP_MS,
  });
}

/** The stored positions around `time`. Those that follow are fetched meanwhile. */
function useTracks(time: number, endOfData: number) {
  const start = floorTo(time, CHUNK_SECONDS);
  const query = useChunk(start, endOfData);
  const { data } = query;
  useChunk(start + CHUNK_SECONDS, endOfData);
  return {
    from: data?.from ?? 0,
    tracks: data?.tracks ?? [],
    isReady: data?.from === start - LONGEST_SILENCE_SECONDS,
    error: failureOf({ ...query, data: query.isPlaceholderData ? undefined : data }),
  };
}

const OPENS_SECONDS_BACK = 30 * MINUTE;
const SHOW_EVERY_MS = 200;
/** Browsers limit how often a page may change its URL. */
const WRITE_EVERY_MS = 500;
/** A tab in the background gets no frames, and should not leap ahead when it is back. */
const LONGEST_FRAME_MS = 1_000;

export const SPEEDS = [1, 10, 30, 120].map((value) => ({ value, label: `${value}×` }));

export interface Span {
  from: number;
  to: number;
}

/** The time on show. `exact` moves with every frame, for the map; `time` follows it, for React and the URL. */
export function usePlayhead({ from, to }: Span) {
  const within = (time: number) => Math.min(to, Math.max(from, time));
  const at = useParameters().get('at');
  const asked = secondsOf(at ?? '');
  // At the very start, few vehicles have reported yet.
  const opening = Math.max(from + LONGEST_SILENCE_SECONDS, to - OPENS_SECONDS_BACK);
  const named = within(Number.isNaN(asked) ? opening : asked);
  const [time, setTime] = useState(named);
  const [isPlaying, setIsPlaying] = useState(false);
  const [speed, setSpeed] = useChoice('speed', SPEEDS, 30);
  const exact = useRef(time);
  const chunk = useTracks(time, to);

  function seek(wanted: number) {
    exact.current = within(wanted);
    setTime(exact.current);
  }

  const advance = useEffectEvent((elapsedMs: number) => {
    if (chunk.isReady) exact.current = within(exact.current + (Math.min(elapsedMs, LONGEST_FRAME_MS) / 1000) * speed);
    if (exact.current >= to) setIsPlaying(false);
  });

  useEffect(() => {
    if (!isPlaying) return;
    let lastMs = performance.now();
    let frame = requestAnimationFrame(function onFrame() {
      advance(performance.now() - lastMs);
      lastMs = performance.now();
      frame = requestAnimationFrame(onFrame);
    });
    const ticker = setInterval(() => setTime(exact.current), SHOW_EVERY_MS);
    return () => {
      cancelAnimationFrame(frame);
      clearInterval(ticker);
      setTime(exact.current);
    };
  }, [isPlaying]);

  // A link to a moment that is not stored stays as it is, with its notice, until the time is moved.
  const agreed = useRef({ at, time: at === null ? null : time });
  const write = useEffectEvent(() => {
    if (agreed.current.time === time) return;
    agreed.current = { at: isoTime(time), time };
    setParameters({ at: agreed.current.at }, { replace: true });
  });
  useEffect(() => {
    const timer = setInterval(() => write(), WRITE_EVERY_MS);
    return () => clearInterval(timer);
  }, []);

  // Back, Forward or a link has changed the moment.
  const follow = useEffectEvent(() => {
    agreed.current = { at, time: at === null ? null : named };
    setIsPlaying(false);
    seek(named);
  });
  useEffect(() => {
    if (at !== agreed.current.at) follow();
  }, [at]);

  function toggle() {
    if (!isPlaying && exact.current >= to) seek(from);
    setIsPlaying(!isPlaying);
  }

  const isElsewhere = at !== null && !(asked >= Math.floor(from) && asked <= Math.ceil(to));
  return { unstored: isElsewhere ? asked : null, time, exact, chunk, isPlaying, speed, setSpeed, seek, toggle };
}

export type Playhead = ReturnType<typeof usePlayhead>;
