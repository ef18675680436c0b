import { floorTo, getOrCreate, MINUTE, Records, shardRecordKey } from '@linepulse/model';
import { along, metresBetween } from '../geometry.ts';
import type { Followed } from '../journeys/follow.ts';
import type { Areas } from './areas.ts';

/** A leg is shared out among areas in pieces no longer than this. */
const PIECE_METRES = 50;
const LEAST_MS_FOR_SPEED = 2 * MINUTE * 1000;

/** Whole numbers, so that the order of adding cannot change a total. */
export type Sums = [legs: number, millimetres: number, ms: number, msWithDelay: number, delayTimesMs: number];
export type AreaSums = Map<string, Sums>;

/** What vehicles did in the areas during one minute, or a part of it. */
export interface AreaMinute {
  version: string;
  minute: number;
  /** The time of the newest position in it. */
  latest: number;
  sums: [area: string, sums: Sums][];
}

/** Sums that wait, by line and minute, for a snapshot to hand them on. */
export const newAreasState = () => ({ areaMinutes: new Records<AreaMinute>() });
export type AreasState = ReturnType<typeof newAreasState>;

export function addSums(totals: AreaSums, more: Iterable<[area: string, sums: Sums]>): AreaSums {
  for (const [area, sums] of more) {
    const [a, b, c, d, e] = totals.get(area) ?? [0, 0, 0, 0, 0];
    totals.set(area, [a + sums[0], b + sums[1], c + sums[2], d + sums[3], e + sums[4]]);
  }
  return totals;
}

/** Adds each leg to the areas that it passes, in the minute in which it ends. */
export function sumLegs({ areaMinutes }: AreasState, areas: Areas, legs: Followed['legs']): void {
  for (const { partition, leg } of legs) {
    const { from, to, start, end, delay } = leg;
    const metres = metresBetween(from, to);
    const pieceCount = Math.max(1, Math.ceil(metres / PIECE_METRES));
    const shares = new Map<string, number>();
    for (let piece = 0.5; piece < pieceCount; piece++) {
      for (const id of areas.idsAt(along(from, to, piece / pieceCount))) {
        shares.set(id, (shares.get(id) ?? 0) + 1 / pieceCount);
      }
    }
    const sums = [...shares].map(([id, share]): [string, Sums] => {
      const ms = Math.round((end - start) * 1000 * share);
      return [id, [1, Math.round(metres * 1000 * share), ms, delay === null ? 0 : ms, (delay ?? 0) * ms]];
    });
    const minute = floorTo(end, MINUTE);
    const key = shardRecordKey(partition, '', areas.version, String(minute));
    const held = areaMinutes.get(key);
    const latest = Math.max(held?.latest ?? end, end);
    areaMinutes.set(key, { version: areas.version, minute, latest, sums: [...addSums(new Map(held?.sums), sums)] });
  }
}

/** Empties the state, and gives what was in it with the lines merged. */
export function takeAreaMinutes({ areaMinutes }: AreasState): AreaMinute[] {
  const groups = new Map<string, { first: AreaMinute; all: AreaMinute[] }>();
  for (const [key, held] of areaMinutes) {
    getOrCreate(groups, `${held.version} ${held.minute}`, () => ({ first: held, all: [] })).all.push(held);
    areaMinutes.delete(key);
  }
  return [...groups.values()].map(({ first, all }) => ({
    ...first,
    latest: all.reduce((time, { latest }) => Math.max(time, latest), 0),
    sums: [
      ...addSums(
        new Map(),
        all.flatMap(({ sums }) => sums),
      ),
    ],
  }));
}

export function figuresOf([count, millimetres, ms, msWithDelay, delayTimesMs]: Sums = [0, 0, 0, 0, 0]) {
  return {
    speed: ms >= LEAST_MS_FOR_SPEED ? Math.round((millimetres / ms) * 100) / 100 : null,
    delay: msWithDelay > 0 ? Math.round(delayTimesMs / msWithDelay) : null,
    count,
    seconds: Math.round(ms / 1000),
  };
}
