import { at, range } from '@linepulse/base';
import type { Commit } from '@linepulse/engine';
import { floorTo, joinKey, MINUTE } from '@linepulse/model';
import {
  joinTrails,
  POINT_BYTES,
  type TrailPoint,
  type TrailUpdate,
  timeOfPoint,
  unpackPoints,
} from '@linepulse/statistics/positions';
import type { Broker } from './broker.ts';
import type { NetworkKeys } from './keys.ts';

/** A track's newest points lie in a ring of this many: three minutes of a vehicle that reports every second. */
const RING_POINTS = 180;
/** Thinned points lie in one string for each such span, so that a vehicle that never stops sheds its old ones. */
const CHUNK_SECONDS = 30 * MINUTE;
const MAX_TRACKS_PER_TRAIL = 50;

type Track = TrailUpdate['trail'];

const chunkOf = (points: Buffer, offset: number): number => floorTo(timeOfPoint(points, offset), CHUNK_SECONDS);

/** Sorted set: a journey's tracks, by the time of a thinned point of their latest minute. */
const indexKey = (keys: NetworkKeys, journey: string) => keys.named(`trails:${journey}`);
/** Followed by `ring`, or by the start of a chunk. */
const pointsKeyStem = (keys: NetworkKeys, { journey, feed, vehicle }: Track) =>
  keys.named(`trail:${joinKey(feed, vehicle)}:${journey}:`);

export function appendToTrail(commit: Commit, keys: NetworkKeys, update: TrailUpdate, keepSeconds: number): void {
  const { trail: track, alias, points, countBefore, kept, keptBefore, isLast } = update;
  const stem = pointsKeyStem(keys, track);
  const ring = `${stem}ring`;
  // Filled from its end, the ring has its full size at once. Redis would double a string that grew.
  let room = (RING_POINTS - (countBefore % RING_POINTS)) * POINT_BYTES;
  for (let end = points.length; end > 0; room = RING_POINTS * POINT_BYTES) {
    const part = points.subarray(Math.max(0, end - room), end);
    commit.add('SETRANGE', ring, room - part.length, part);
    end -= part.length;
  }
  if (kept.length === 0) return;
  const latestTime = timeOfPoint(kept, 0);
  // A point is kept at the start of every track and at least twice a minute. The first of each minute renews the rest.
  const renews = isLast || floorTo(latestTime, MINUTE) > keptBefore;
  for (let start = 0, end = 0; start < kept.length; start = end) {
    const chunk = chunkOf(kept, start);
    while (end < kept.length && chunkOf(kept, end) === chunk) end += POINT_BYTES;
    commit.add('APPEND', stem + chunk, kept.subarray(start, end));
    if (renews) commit.add('EXPIRE', stem + chunk, keepSeconds);
  }
  if (!renews) return;
  commit.add('EXPIRE', ring, isLast ? Math.min(RING_POINTS, keepSeconds) : keepSeconds);
  for (const journey of alias === null ? [track.journey] : [track.journey, alias]) {
    const index = indexKey(keys, journey);
    commit.add('ZADD', index, latestTime, JSON.stringify(track)).add('EXPIRE', index, keepSeconds);
    // A trip without a date has the same key every day.
    if (countBefore === 0) commit.add('ZREMRANGEBYSCORE', index, '-inf', latestTime - keepSeconds);
  }
}

/** A journey's points in order, for a span that ends at its latest. */
export async function readTrail(
  broker: Broker,
  network: string,
  { journey, vehicle, spanSeconds }: { journey: string; vehicle?: string | undefined; spanSeconds: number },
): Promise<TrailPoint[]> {
  const keys = broker.keys(network);
  const listed = await broker.redis.zrevrange(indexKey(keys, journey), 0, -1, 'WITHSCORES');
  const wanted = range(listed.length / 2)
    .map((index): [Track, number] => [JSON.parse(at(listed, 2 * index)), Number(listed[2 * index + 1])])
    .filter(([track]) => vehicle === undefined || track.vehicle === vehicle);
  const tracks = wanted.slice(0, MAX_TRACKS_PER_TRAIL).map(async ([track, latestTime]) => {
    const newest = floorTo(latestTime, CHUNK_SECONDS);
    const chunks = range(Math.ceil(spanSeconds / CHUNK_SECONDS) + 1).map((back) => newest - back * CHUNK_SECONDS);
    const strings = await broker.redis.mgetBuffer([...chunks, 'ring'].map((part) => pointsKeyStem(keys, track) + part));
    const points = strings.flatMap((bytes) => (bytes ? unpackPoints(bytes) : []));
    return points.map((point) => ({ ...point, vehicle: track.vehicle }));
  });
  return joinTrails(await Promise.all(tracks), spanSeconds);
}
