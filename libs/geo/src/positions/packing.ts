import { at, floorTo, getOrCreate, MINUTE } from '@linepulse/model';
import type { Fix, Position } from './position.ts';

// The database's views read this layout too, so a change needs a migration. All numbers are big-endian:
// second of the minute (1 byte), latitude and longitude in 1e-7 degrees (4 each), then 2 each for
// speed in cm/s, bearing in 1/10 degree and delay in seconds.
export const FIX_BYTES = 15;
export const UNITS_PER_DEGREE = 1e7;
const ABSENT = -32_768;

export const packed = (value: number | null, scale: number): number =>
  value === null || Math.abs(value * scale) > 32_767 ? ABSENT : Math.round(value * scale);

export const unpacked = (units: number, scale: number): number | null => (units === ABSENT ? null : units / scale);

/** Leaves out the minute, which the caller keeps. */
function writeFix(bytes: Buffer, offset: number, fix: Fix): void {
  bytes.writeUInt8(fix.time % MINUTE, offset);
  bytes.writeInt32BE(Math.round(fix.lat * UNITS_PER_DEGREE), offset + 1);
  bytes.writeInt32BE(Math.round(fix.lon * UNITS_PER_DEGREE), offset + 5);
  bytes.writeInt16BE(packed(fix.speed, 100), offset + 9);
  bytes.writeInt16BE(packed(fix.bearing, 10), offset + 11);
  bytes.writeInt16BE(packed(fix.delay, 1), offset + 13);
}

const readFix = (bytes: Buffer, offset: number, minuteStart: number): Fix => ({
  time: minuteStart + bytes.readUInt8(offset),
  lat: bytes.readInt32BE(offset + 1) / UNITS_PER_DEGREE,
  lon: bytes.readInt32BE(offset + 5) / UNITS_PER_DEGREE,
  speed: unpacked(bytes.readInt16BE(offset + 9), 100),
  bearing: unpacked(bytes.readInt16BE(offset + 11), 10),
  delay: unpacked(bytes.readInt16BE(offset + 13), 1),
});

/** Some positions of one vehicle on one trip in one minute. The fixes are in base64. */
export type PackedPositions = [
  feed: string,
  vehicle: string,
  line: string | null,
  tripKey: string | null,
  minute: number,
  fixes: string,
];

const belongTogether = (a: Position, b: Position): boolean =>
  floorTo(a.time, MINUTE) === floorTo(b.time, MINUTE) &&
  a.tripKey === b.tripKey &&
  a.line === b.line &&
  a.feed === b.feed;

export function packPositions(positions: readonly Position[]): PackedPositions[] {
  const runsByVehicle = new Map<string, Position[][]>();
  for (const position of positions) {
    const runs = getOrCreate(runsByVehicle, position.vehicle, () => []);
    const run = runs.at(-1);
    if (run && belongTogether(at(run, 0), position)) run.push(position);
    else runs.push([position]);
  }
  const all: PackedPositions[] = [];
  for (const runs of runsByVehicle.values()) {
    for (const run of runs) {
      const { feed, vehicle, line, tripKey, time } = at(run, 0);
      all.push([feed, vehicle, line, tripKey, floorTo(time, MINUTE), packMinute(run).toString('base64')]);
    }
  }
  return all;
}

// Base64 spells three bytes in four letters, and a fix is a whole number of such groups.
export const positionCountOf = ([, , , , , fixes]: PackedPositions): number => (fixes.length * 3) / 4 / FIX_BYTES;

/** Fixes of one minute. Two such strings can be joined. */
function packMinute(fixes: readonly Fix[]): Buffer {
  const bytes = Buffer.allocUnsafe(fixes.length * FIX_BYTES);
  for (const [index, fix] of fixes.entries()) writeFix(bytes, index * FIX_BYTES, fix);
  return bytes;
}

/** The fixes from one time up to, but not at, another. */
export function unpackMinute(bytes: Buffer, minuteStart: number, from: number, to: number): Fix[] {
  const fixes: Fix[] = [];
  for (let offset = 0; offset < bytes.length; offset += FIX_BYTES) {
    const time = minuteStart + bytes.readUInt8(offset);
    if (time >= from && time < to) fixes.push(readFix(bytes, offset, minuteStart));
  }
  return fixes;
}
