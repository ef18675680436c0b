import { at, floorTo, getOrCreate, MINUTE, Records, shardRecordKey } from '@linepulse/model';
import { along, metresBetween } from '../geometry.ts';
import type { Leg } from '../journeys/legs.ts';
import type { Followed } from '../journeys/state.ts';
import type { Areas } from './areas.ts';

/** A leg is shared out among areas in pieces no longer than this. */
const PIECE_METRES = 50;

/** Two minutes in the area, or half a minute if that was measured in ten legs or more. */
const isEnoughForSpeed = (legs: number, ms: number): boolean => ms >= (legs < 10 ? 120_000 : 30_000);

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

/** Shares a leg out among the areas that it passes. */
function sumsOf({ from, to, start, end, delay }: Leg, areas: Areas): [area: string, sums: Sums][] {
  const metres = metresBetween(from, to);
  const pieceCount = Math.max(1, Math.ceil(metres / PIECE_METRES));
  const shares = new Map<string, number>();
  for (let piece = 0.5; piece < pieceCount; piece++) {
    for (const id of areas.idsAt(along(from, to, piece / pieceCount))) {
      shares.set(id, (shares.get(id) ?? 0) + 1 / pieceCount);
    }
  }
  return [...shares].map(([id, share]) => {
    const ms = Math.round((end - start) * 1000 * share);
    return [id, [1, Math.round(metres * 1000 * share), ms, delay === null ? 0 : ms, (delay ?? 0) * ms]];
  });
}

/** Adds each leg to the areas that it passes, in the minute in which it counts. */
export function sumLegs({ areaMinutes }: AreasState, areas: Areas, legs: Followed['legs']): void {
  const { version } = areas;
  const groups = new Map<string, Followed['legs']>();
  for (const each of legs) getOrCreate(groups, `${floorTo(each.time, MINUTE)}${each.partition}`, () => []).push(each);
  for (const group of groups.values()) {
    const { partition, time } = at(group, 0);
    const minute = floorTo(time, MINUTE);
    const key = shardRecordKey(partition, '', `${minute} ${version}`);
    const held = areaMinutes.get(key);
    const latest = group.reduce((newest, each) => Math.max(newest, each.time), held?.latest ?? time);
    const totals: AreaSums = new Map(held?.sums);
    for (const { leg } of group) addSums(totals, sumsOf(leg, areas));
    areaMinutes.set(key, { version, minute, latest, sums: [...totals] });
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
    speed: isEnoughForSpeed(count, ms) ? Math.round((millimetres / ms) * 100) / 100 : null,
    delay: msWithDelay > 0 ? Math.round(delayTimesMs / msWithDelay) : null,
    count,
    seconds: Math.round(ms / 1000),
  };
}
