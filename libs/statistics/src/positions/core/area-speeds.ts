import { AS_IS, fields, getOrCreate, mapOf, Records } from '@linepulse/base';
import { type Areas, along, metresBetween } from '@linepulse/geo';
import { floorTo, MINUTE, shardRecordKey } from '@linepulse/model';
import type { Leg } from './trips/legs.ts';
import type { Followed } from './trips/state.ts';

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

type HeldMinute = Omit<AreaMinute, 'sums'> & { sums: AreaSums };

const HELD_MINUTE = fields<HeldMinute>({ version: AS_IS, minute: AS_IS, latest: AS_IS, sums: mapOf() });

/** Sums that wait, by line and minute, for a snapshot to hand them on. */
export const newAreasState = () => ({ areaMinutes: new Records(HELD_MINUTE) });
export type AreasState = ReturnType<typeof newAreasState>;

function addTo(totals: AreaSums, area: string, sums: Sums): void {
  const total = getOrCreate(totals, area, (): Sums => [0, 0, 0, 0, 0]);
  for (let field = 0; field < total.length; field++) total[field] = (total[field] ?? 0) + (sums[field] ?? 0);
}

export function addSums(totals: AreaSums, more: Iterable<[area: string, sums: Sums]>): AreaSums {
  for (const [area, sums] of more) addTo(totals, area, sums);
  return totals;
}

/** Shares a leg out among the areas that it passes. */
function addLeg(totals: AreaSums, { from, to, start, end, delay }: Leg, areas: Areas): void {
  const metres = metresBetween(from, to);
  const addShare = (share: number, id: string) => {
    const ms = Math.round((end - start) * 1000 * share);
    addTo(totals, id, [1, Math.round(metres * 1000 * share), ms, delay === null ? 0 : ms, (delay ?? 0) * ms]);
  };
  const pieceCount = Math.max(1, Math.ceil(metres / PIECE_METRES));
  if (pieceCount === 1) {
    for (const id of areas.idsAt(along(from, to, 0.5))) addShare(1, id);
    return;
  }
  const shares = new Map<string, number>();
  for (let piece = 0.5; piece < pieceCount; piece++) {
    for (const id of areas.idsAt(along(from, to, piece / pieceCount))) {
      shares.set(id, (shares.get(id) ?? 0) + 1 / pieceCount);
    }
  }
  shares.forEach(addShare);
}

/** Adds each leg to the areas that it passes, in the minute in which it counts. */
export function sumLegs({ areaMinutes }: AreasState, areas: Areas, legs: Followed['legs']): void {
  const { version } = areas;
  let open: { partition: string; held: HeldMinute } | undefined;
  for (const { partition, leg, time } of legs) {
    const minute = floorTo(time, MINUTE);
    if (open?.partition !== partition || open.held.minute !== minute) {
      const key = shardRecordKey(partition, '', `${minute} ${version}`);
      open = { partition, held: areaMinutes.get(key) ?? { version, minute, latest: time, sums: new Map() } };
      areaMinutes.set(key, open.held);
    }
    open.held.latest = Math.max(open.held.latest, time);
    addLeg(open.held.sums, leg, areas);
  }
}

/** Empties the state, and gives what was in it with the lines merged. */
export function takeAreaMinutes({ areaMinutes }: AreasState): AreaMinute[] {
  const merged = new Map<string, HeldMinute>();
  for (const [key, held] of areaMinutes) {
    const all = getOrCreate(merged, `${held.version} ${held.minute}`, () => ({ ...held, sums: new Map() }));
    all.latest = Math.max(all.latest, held.latest);
    addSums(all.sums, held.sums);
    areaMinutes.delete(key);
  }
  return [...merged.values()].map((all) => ({ ...all, sums: [...all.sums] }));
}

export function figuresOf([count, millimetres, ms, msWithDelay, delayTimesMs]: Sums = [0, 0, 0, 0, 0]) {
  return {
    speed: isEnoughForSpeed(count, ms) ? Math.round((millimetres / ms) * 100) / 100 : null,
    delay: msWithDelay > 0 ? Math.round(delayTimesMs / msWithDelay) : null,
    count,
    seconds: Math.round(ms / 1000),
  };
}
