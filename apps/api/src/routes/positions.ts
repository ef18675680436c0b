import { HOUR, isoTime, MINUTE } from '@linepulse/model';
import { timeZoneOf } from '@linepulse/pipeline';
import {
  firstMinuteFrom,
  POSITION,
  POSITIONS,
  type Position,
  type PositionFilter,
  readPositions,
  storedPositionRange,
} from '@linepulse/statistics/positions';
import { z } from 'zod';
import type { Api } from '../api.ts';
import { flushForReading } from '../history/open.ts';
import { bbox, id, instant, isInBox, lines, wholeNumber } from '../http/fields.ts';
import { listRoute } from '../http/list.ts';
import { invalidRequest } from '../http/problems.ts';
import { networkRoute, type Values } from '../http/route.ts';
import { TIME_RANGE, time, timeRangeOf } from '../http/time-range.ts';
import { shapeOf } from '../live/shapes.ts';
import { playbackTrackSchema, thinToTracks } from '../map/playback.ts';

const MAX_PLAYBACK_SECONDS = 15 * MINUTE;
const MAX_PLAYBACK_STEPS = 120;
/** A position is at most ten minutes old when it comes, and then waits for one. */
const SETTLED_AFTER_SECONDS = 11 * MINUTE;

const positionSchema = z.object(shapeOf(POSITION)).meta({ id: 'Position' });

const FILTERS = { line: lines.optional(), bbox: bbox.optional(), vehicle: id.optional() };

/** A flush writes every vehicle's open minute anew, so a question about the settled past goes without. */
async function flushPositions(api: Api, network: string, to?: number): Promise<void> {
  const isSettled =
    to !== undefined && (await firstMinuteFrom(api.runtime.db, network, to + SETTLED_AFTER_SECONDS)) !== null;
  if (!isSettled) await flushForReading(api, network, POSITIONS);
}

async function* pagesOf(
  { runtime }: Api,
  range: Pick<PositionFilter, 'network' | 'from' | 'to'>,
  { query: { line, bbox: box, vehicle }, signal }: { query: Values<typeof FILTERS>; signal: AbortSignal },
): AsyncGenerator<Position[]> {
  for await (const page of readPositions(runtime.db, { ...range, lines: line && [...line], vehicle })) {
    if (signal.aborted) return;
    yield box ? page.filter((position) => isInBox(box, position)) : page;
  }
}

async function* presented(pages: AsyncIterable<Position[]>) {
  for await (const page of pages) yield page.map((position) => ({ ...position, time: isoTime(position.time) }));
}

export function addPositionRoutes(api: Api): void {
  const { runtime } = api;
  listRoute(api, 'positions', {
    operationId: 'listPositions',
    summary: 'Stored positions, as the feeds sent them',
    description: 'By default, the latest hour that has any.',
    query: { ...TIME_RANGE, ...FILTERS },
    row: positionSchema,
    keyOf: (position) => [Date.parse(position.time) / 1000, position.feed, position.vehicle],
    async rows({ network, after, ...asked }) {
      const range = timeRangeOf(asked.query, await timeZoneOf(runtime, network.id), runtime.clock());
      await flushPositions(api, network.id, range.to);
      const stored = await storedPositionRange(runtime.db, network.id);
      if (!stored) return [];
      const to = range.to ?? stored.to;
      const from = z.number().min(0).max(to).safeParse(after?.[0]).data ?? range.from ?? to - HOUR;
      return presented(pagesOf(api, { network: network.id, from, to }, asked));
    },
  });

  networkRoute(api, 'positions/range', {
    operationId: 'getPositionRange',
    summary: 'The time that stored positions cover',
    description: 'Both ends are null while there are none.',
    response: z.object({ from: instant.nullable(), to: instant.nullable() }),
    async answer({ network }) {
      await flushPositions(api, network.id);
      const stored = await storedPositionRange(runtime.db, network.id);
      return { from: stored && isoTime(stored.from), to: stored && isoTime(stored.to) };
    },
  });

  networkRoute(api, 'positions/playback', {
    operationId: 'getPlayback',
    summary: 'Some minutes of stored positions, thinned and compact',
    description: `At most ${MAX_PLAYBACK_SECONDS / MINUTE} minutes and ${MAX_PLAYBACK_STEPS} steps at a time.`,
    query: {
      from: time,
      to: time,
      step: wholeNumber(1, MAX_PLAYBACK_SECONDS).default(10).describe('Seconds. A vehicle has one position in each.'),
      ...FILTERS,
    },
    response: z.object({ from: instant, to: instant, step: z.int(), tracks: z.array(playbackTrackSchema) }),
    async answer({ network, ...asked }) {
      const { step } = asked.query;
      const range = timeRangeOf(asked.query, await timeZoneOf(runtime, network.id), runtime.clock());
      const [from, to] = [Math.ceil(range.from ?? 0), Math.ceil(range.to ?? 0)];
      const longest = Math.min(MAX_PLAYBACK_SECONDS, step * MAX_PLAYBACK_STEPS);
      if (to - from > longest) throw invalidRequest(`With this step, ask for at most ${longest} seconds at a time.`);
      await flushPositions(api, network.id, to);
      const tracks = await thinToTracks(pagesOf(api, { network: network.id, from, to }, asked), from, step);
      return { from: isoTime(from), to: isoTime(to), step, tracks };
    },
  });
}
