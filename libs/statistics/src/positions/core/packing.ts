import { getOrCreate } from '@linepulse/base';
import { floorTo, MINUTE, type Vehicle } from '@linepulse/model';
import { FIX_NAMES, type Position, type PositionHead, SLOTS, type Slot } from './fix.ts';

const lengthOf = (names: typeof FIX_NAMES): number => names.reduce((sum, name) => sum + SLOTS[name].bytes, 1);
const FIX_BYTES = lengthOf(FIX_NAMES);
const LAYOUT = FIX_NAMES.map((name, index) => ({
  name,
  slot: SLOTS[name] as Slot<unknown>,
  offset: lengthOf(FIX_NAMES.slice(0, index)),
}));

/** Completes `head` in place, as a copy of it would cost more than all the rest. */
function filled(head: PositionHead, read: (part: (typeof LAYOUT)[number]) => unknown): Position {
  for (const part of LAYOUT) (head as Record<string, unknown>)[part.name] = read(part);
  return head as Position;
}

/** @param vehicle one that has coordinates */
export const positionOf = (head: PositionHead, vehicle: Vehicle): Position => filled(head, ({ name }) => vehicle[name]);

/** Some positions of one vehicle on one trip in one minute. The fixes are in base64, in any order. */
export type PackedPositions = [
  feed: string,
  vehicle: string,
  line: string | null,
  tripKey: string | null,
  minute: number,
  fixes: string,
  fixBytes: number,
];

export const positionCountOf = ([, , , , , fixes, fixBytes]: PackedPositions): number =>
  Buffer.byteLength(fixes, 'base64') / fixBytes;

const belongTogether = (a: Position, b: Position): boolean =>
  floorTo(a.time, MINUTE) === floorTo(b.time, MINUTE) &&
  a.tripKey === b.tripKey &&
  a.line === b.line &&
  a.feed === b.feed;

export function packPositions(positions: readonly Position[]): PackedPositions[] {
  const groupsByVehicle = new Map<string, [Position, ...Position[]][]>();
  for (const position of positions) {
    const groups = getOrCreate(groupsByVehicle, position.vehicle, () => []);
    const group = groups.at(-1);
    if (group && belongTogether(group[0], position)) group.push(position);
    else groups.push([position]);
  }
  return [...groupsByVehicle.values()].flat().map((group) => {
    const fixes = Buffer.allocUnsafe(group.length * FIX_BYTES);
    group.forEach((position, index) => {
      fixes[index * FIX_BYTES] = position.time - floorTo(position.time, MINUTE);
      for (const { name, slot, offset } of LAYOUT) slot.write(fixes, index * FIX_BYTES + offset, position[name]);
    });
    const [{ feed, vehicle, line, tripKey, time }] = group;
    return [feed, vehicle, line, tripKey, floorTo(time, MINUTE), fixes.toString('base64'), FIX_BYTES];
  });
}

export type StoredFixes = Omit<PositionHead, 'time'> & { fixes: Buffer; fixBytes: number };

/** The positions of a minute's rows from one time up to, but not at, another. Those of one time keep the rows' order. */
export function unpackPositions(rows: StoredFixes[], minute: number, from: number, to: number): Position[] {
  const positions: Position[] = [];
  for (const { feed, vehicle, line, tripKey, fixes, fixBytes } of rows) {
    for (let start = 0; start < fixes.length; start += fixBytes) {
      const time = minute + fixes.readUInt8(start);
      if (time < from || time >= to) continue;
      const head = { time, feed, vehicle, line, tripKey };
      positions.push(filled(head, ({ slot, offset }) => (offset < fixBytes ? slot.read(fixes, start + offset) : null)));
    }
  }
  return positions.sort((a, b) => a.time - b.time);
}
