import { at, range } from '@linepulse/base';
import type { Commit } from '@linepulse/engine';
import { floorTo, joinKey, MINUTE } from '@linepulse/model';
import type { Broker, NetworkKeys } from '@linepulse/pipeline';
import { joinTrails, type TrailPoint } from './core/trails/join.ts';
import { POINT_BYTES, type TrailUpdate, timeOfPoint, unpackPoints } from './core/trails/updates.ts';

/** A vehicle's newest points lie in a ring of this many: three minutes of a vehicle that reports every second. */
const RING_POINTS = 180;
/** Thinned points lie in one string for each such span, so that a vehicle that never stops sheds its old ones. */
const CHUNK_SECONDS = 30 * MINUTE;
const MAX_VEHICLES_PER_TRAIL = 50;

type Trail = TrailUpdate['trail'];

const chunkOf = (points: Buffer, offset: number): number => floorTo(timeOfPoint(points, offset), CHUNK_SECONDS);

/** Sorted set: a trip's trails, by the time of a thinned point in their latest chunk. */
const indexKey = (keys: NetworkKeys, tripKey: string) => keys.named(`trails:${tripKey}`);
/** Followed by `ring`, or by the start of a chunk. */
const pointsKeyStem = (keys: NetworkKeys, { journey, feed, vehicle }: Trail) =>
  keys.named(`trail:${joinKey(feed, vehicle)}:${journey}:`);

export function appendToTrail(commit: Commit, keys: NetworkKeys, update: TrailUpdate, keepSeconds: number): void {
  const { trail, alias, points, countBefore, kept, keptBefore, isLast } = update;
  const stem = pointsKeyStem(keys, trail);
  const ring = `${stem}ring`;
  // Filled from its end, the ring has its full size at once. Redis would double a string that grew.
  let room = (RING_POINTS - (countBefore % RING_POINTS)) * POINT_BYTES;
  // Sparse points are all kept, and need no second place. The ring is made at the start, which gives it its expiry.
  const fresh = countBefore > 0 && points.equals(kept) ? 0 : points.length;
  for (let end = fresh; end > 0; room = RING_POINTS * POINT_BYTES) {
    const part = points.subarray(Math.max(0, end - room), end);
    commit.add('SETRANGE', ring, room - part.length, part);
    end -= part.length;
  }
  if (kept.length === 0) return;
  const latestTime = timeOfPoint(kept, 0);
  // A point is kept at the start of every trail and at least twice a minute. The first of each chunk gives the keys
  // time for all of it, and the trail's last takes back what was not needed. An alias may come at any time.
  const renews = isLast || floorTo(latestTime, alias === null ? CHUNK_SECONDS : MINUTE) > keptBefore;
  const secondsFor = (chunk: number) => keepSeconds + (isLast ? 0 : Math.max(0, chunk + CHUNK_SECONDS - latestTime));
  for (let start = 0, end = 0; start < kept.length; start = end) {
    const chunk = chunkOf(kept, start);
    while (end < kept.length && chunkOf(kept, end) === chunk) end += POINT_BYTES;
    commit.add('APPEND', stem + chunk, kept.subarray(start, end));
    if (renews) commit.add('EXPIRE', stem + chunk, secondsFor(chunk));
  }
  if (!renews) return;
  const seconds = secondsFor(chunkOf(kept, 0));
  commit.add('EXPIRE', ring, isLast ? Math.min(RING_POINTS, keepSeconds) : seconds);
  for (const tripKey of alias === null ? [trail.journey] : [trail.journey, alias]) {
    const index = indexKey(keys, tripKey);
    commit.add('ZADD', index, latestTime, JSON.stringify(trail));
    // Another vehicle of the trip may need it for the rest of the chunk.
    commit.add('EXPIRE', index, keepSeconds + CHUNK_SECONDS);
    // A trip without a date has the same key every day.
    if (countBefore === 0) commit.add('ZREMRANGEBYSCORE', index, '-inf', latestTime - keepSeconds - CHUNK_SECONDS);
  }
}

/** A trip's points in order, for a span that ends at its latest. */
export async function readTrail(
  broker: Broker,
  network: string,
  { tripKey, vehicle, spanSeconds }: { tripKey: string; vehicle?: string | undefined; spanSeconds: number },
): Promise<TrailPoint[]> {
  const keys = broker.keys(network);
  const listed = await broker.redis.zrevrange(indexKey(keys, tripKey), 0, -1, 'WITHSCORES');
  const wanted = range(listed.length / 2)
    .map((index): [Trail, number] => [JSON.parse(at(listed, 2 * index)), Number(listed[2 * index + 1])])
    .filter(([trail]) => vehicle === undefined || trail.vehicle === vehicle);
  const trails = wanted.slice(0, MAX_VEHICLES_PER_TRAIL).map(async ([trail, latestTime]) => {
    const newest = floorTo(latestTime, CHUNK_SECONDS);
    const chunks = range(Math.ceil(spanSeconds / CHUNK_SECONDS) + 1).map((back) => newest - back * CHUNK_SECONDS);
    const strings = await broker.redis.mgetBuffer([...chunks, 'ring'].map((part) => pointsKeyStem(keys, trail) + part));
    const points = strings.flatMap((bytes) => (bytes ? unpackPoints(bytes) : []));
    return points.map((point) => ({ ...point, vehicle: trail.vehicle }));
  });
  return joinTrails(await Promise.all(trails), spanSeconds);
}
