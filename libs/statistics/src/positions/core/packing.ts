import { compile, floorTo, MINUTE, type Vehicle } from '@linepulse/model';
import { FIX_NAMES, type Position, type PositionHead, SLOTS } from './fix.ts';

const lengthOf = (names: typeof FIX_NAMES): number => names.reduce((sum, name) => sum + SLOTS[name].bytes, 1);
const FIX_BYTES = lengthOf(FIX_NAMES);
const offsetOf = (index: number): number => lengthOf(FIX_NAMES.slice(0, index));

// Written out from the list, as a loop over it would add a twentieth to the cost of an HFP message.
const HEAD = 'time: head.time, feed: head.feed, vehicle: head.vehicle, line: head.line, tripKey: head.tripKey';

/** The vehicle must have coordinates. */
export const positionOf = compile<(head: PositionHead, vehicle: Vehicle) => Position>(
  `(head, vehicle) => ({ ${HEAD}, ${FIX_NAMES.map((name) => `${name}: vehicle.${name}`)} })`,
);

const writes = FIX_NAMES.map((name, index) => `SLOTS.${name}.write(to, start + ${offsetOf(index)}, position.${name})`);
const writeFix = compile<(to: Buffer, start: number, position: Position) => void>(
  `(to, start, position) => (${writes})`,
  { SLOTS },
);

const reads = FIX_NAMES.map(
  (name, index) =>
    `${name}: ${offsetOf(index)} < fixBytes ? SLOTS.${name}.read(from, start + ${offsetOf(index)}) : null`,
);
const readFix = compile<(head: PositionHead, from: Buffer, start: number, fixBytes: number) => Position>(
  `(head, from, start, fixBytes) => ({ ${HEAD}, ${reads} })`,
  { SLOTS },
);

/** Some positions of one vehicle on one trip in one minute. The fixes are in base64, in any order. */
export type PackedPositions = [
  feed: string,
  vehicle: string,
  line: string | null,
  tripKey: string | null,
  minute: number,
  fixes: string,
  fixBytes: number,
  /** Set if they take the place of those stored for their seconds. A position is corrected at most once. */
  isCorrection?: true,
];

export const positionCountOf = ([, , , , , fixes, fixBytes]: PackedPositions): number =>
  Buffer.byteLength(fixes, 'base64') / fixBytes;

const belongTogether = (a: Position, b: Position): boolean =>
  floorTo(a.time, MINUTE) === floorTo(b.time, MINUTE) &&
  a.tripKey === b.tripKey &&
  a.line === b.line &&
  a.feed === b.feed;

export function packPositions(positions: readonly Position[]): PackedPositions[] {
  const groups: [Position, ...Position[]][] = [];
  const latestOf = new Map<string, number>();
  for (const position of positions) {
    const group = groups[latestOf.get(position.vehicle) ?? groups.length];
    if (group && belongTogether(group[0], position)) group.push(position);
    else latestOf.set(position.vehicle, groups.push([position]) - 1);
  }
  return groups.map((group) => {
    const fixes = Buffer.allocUnsafe(group.length * FIX_BYTES);
    group.forEach((position, index) => {
      fixes[index * FIX_BYTES] = position.time - floorTo(position.time, MINUTE);
      writeFix(fixes, index * FIX_BYTES, position);
    });
    const [{ feed, vehicle, line, tripKey, time }] = group;
    return [feed, vehicle, line, tripKey, floorTo(time, MINUTE), fixes.toString('base64'), FIX_BYTES];
  });
}

export const asCorrection = ([
  feed,
  vehicle,
  line,
  tripKey,
  minute,
  fixes,
  fixBytes,
]: PackedPositions): PackedPositions => [feed, vehicle, line, tripKey, minute, fixes, fixBytes, true];

export type StoredFixes = Omit<PositionHead, 'time'> & { fixes: Buffer; fixBytes: number };

/** The positions of a minute's rows from one time up to, but not at, another. Those of one time keep the rows' order. */
export function unpackPositions(rows: StoredFixes[], minute: number, from: number, to: number): Position[] {
  const positions: Position[] = [];
  for (const { feed, vehicle, line, tripKey, fixes, fixBytes } of rows) {
    for (let start = 0; start < fixes.length; start += fixBytes) {
      const time = minute + fixes.readUInt8(start);
      if (time >= from && time < to)
        positions.push(readFix({ time, feed, vehicle, line, tripKey }, fixes, start, fixBytes));
    }
  }
  return positions.sort((a, b) => a.time - b.time);
}
