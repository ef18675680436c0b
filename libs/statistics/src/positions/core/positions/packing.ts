import { MINUTE } from '@linepulse/model';
import type { Fix } from './position.ts';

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
export function writeFix(view: DataView, offset: number, fix: Fix): void {
  view.setUint8(offset, fix.time % MINUTE);
  view.setInt32(offset + 1, Math.round(fix.lat * UNITS_PER_DEGREE));
  view.setInt32(offset + 5, Math.round(fix.lon * UNITS_PER_DEGREE));
  view.setInt16(offset + 9, packed(fix.speed, 100));
  view.setInt16(offset + 11, packed(fix.bearing, 10));
  view.setInt16(offset + 13, packed(fix.delay, 1));
}

const readFix = (bytes: Buffer, offset: number, minuteStart: number): Fix => ({
  time: minuteStart + bytes.readUInt8(offset),
  lat: bytes.readInt32BE(offset + 1) / UNITS_PER_DEGREE,
  lon: bytes.readInt32BE(offset + 5) / UNITS_PER_DEGREE,
  speed: unpacked(bytes.readInt16BE(offset + 9), 100),
  bearing: unpacked(bytes.readInt16BE(offset + 11), 10),
  delay: unpacked(bytes.readInt16BE(offset + 13), 1),
});

/** Some positions of one vehicle on one trip in one minute. The fixes are in base64, in any order. */
export type PackedPositions = [
  feed: string,
  vehicle: string,
  line: string | null,
  tripKey: string | null,
  minute: number,
  fixes: string,
];

// Base64 spells three bytes in four letters, and a fix is a whole number of such groups.
export const positionCountOf = ([, , , , , fixes]: PackedPositions): number => (fixes.length * 3) / 4 / FIX_BYTES;

/** The fixes from one time up to, but not at, another. */
export function unpackMinute(bytes: Buffer, minuteStart: number, from: number, to: number): Fix[] {
  const fixes: Fix[] = [];
  for (let offset = 0; offset < bytes.length; offset += FIX_BYTES) {
    const time = minuteStart + bytes.readUInt8(offset);
    if (time >= from && time < to) fixes.push(readFix(bytes, offset, minuteStart));
  }
  return fixes;
}
