import { joinTracks, POINT_BYTES, packPoints, type TrailPoint, type TrailUpdate, unpackPoints } from '@linepulse/geo';
import { at, floorTo, joinKey, MINUTE, range } from '@linepulse/model';
import type { Broker } from './broker.ts';
import type { Commit } from './commit.ts';
import type { NetworkKeys } from './keys.ts';

/** A track's newest points lie in a ring of this many: three minutes of a vehicle that reports every second. */
const RING_POINTS = 180;
/** Thinned points lie in one string for each such span, so that a vehicle that never stops sheds its old ones. */
const CHUNK_SECONDS = 30 * MINUTE;
const MAX_TRACKS_PER_TRAIL = 50;

type Track = TrailUpdate['track'];

const chunkOf = ({ time }: { time: number }): number => floorTo(time, CHUNK_SECONDS);

/** Sorted set: a journey's tracks, by the time of a thinned point of their latest minute. */
const indexKey = (keys: NetworkKeys, journey: string) => keys.named(`trails:${journey}`);
const pointsKey = (keys: NetworkKeys, { journey, feed, vehicle }: Track, part: 'ring' | number) =>
  keys.named(`trail:${joinKey(feed, vehicle)}:${journey}:${part}`);

export function appendToTrail(commit: Commit, keys: NetworkKeys, update: TrailUpdate, keepSeconds: number): void {
  const { track, alias, points, countBefore, kept, keptBefore, isLast } = update;
  const ring = pointsKey(keys, track, 'ring');
  for (let done = 0; done < points.length; ) {
    // Filled from its end, the ring has its full size at once. Redis would double a string that grew.
    const room = RING_POINTS - ((countBefore + done) % RING_POINTS);
    const part = points.slice(done, done + room).reverse();
    commit.add('SETRANGE', ring, (room - part.length) * POINT_BYTES, packPoints(part));
    done += part.length;
  }
  const latest = kept.at(-1);
  if (!latest) return;
  // A point is kept at the start of every track and at least twice a minute. The first of each minute renews the rest.
  const renews = isLast || floorTo(latest.time, MINUTE) > keptBefore;
  for (const start of new Set(kept.map(chunkOf))) {
    const chunk = pointsKey(keys, track, start);
    commit.add('APPEND', chunk, packPoints(kept.filter((point) => chunkOf(point) === start)));
    if (renews) commit.add('EXPIRE', chunk, keepSeconds);
  }
  if (!renews) return;
  commit.add('EXPIRE', ring, isLast ? Math.min(RING_POINTS, keepSeconds) : keepSeconds);
  for (const journey of alias === null ? [track.journey] : [track.journey, alias]) {
    const index = indexKey(keys, journey);
    commit.add('ZADD', index, latest.time, JSON.stringify(track)).add('EXPIRE', index, keepSeconds);
    // A trip without a date has the same key every day.
    if (countBefore === 0) commit.add('ZREMRANGEBYSCORE', index, '-inf', latest.time - keepSeconds);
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
    const strings = await broker.redis.mgetBuffer(
      [...chunks, 'ring' as const].map((part) => pointsKey(keys, track, part)),
    );
    const points = strings.flatMap((bytes) => (bytes ? unpackPoints(bytes) : []));
    return points.map((point) => ({ ...point, vehicle: track.vehicle }));
  });
  return joinTracks(await Promise.all(tracks), spanSeconds);
}
