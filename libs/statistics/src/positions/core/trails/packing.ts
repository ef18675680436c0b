import { range } from '@linepulse/base';
import { packed, UNITS_PER_DEGREE, unpacked } from '../positions/packing.ts';
import type { Point } from '../trips/jumps.ts';

export type StoredPoint = Omit<Point, 'bearing'>;

// The time, negated after a gap (5 bytes); then latitude, longitude, speed and delay as in a stored position.
export const POINT_BYTES = 17;

export function writePoint(view: DataView, offset: number, { time, gap, lat, lon, speed, delay }: StoredPoint): void {
  const signed = gap ? -time : time;
  view.setInt8(offset, Math.floor(signed / 2 ** 32));
  view.setUint32(offset + 1, signed);
  view.setInt32(offset + 5, Math.round(lat * UNITS_PER_DEGREE));
  view.setInt32(offset + 9, Math.round(lon * UNITS_PER_DEGREE));
  view.setInt16(offset + 13, packed(speed, 100));
  view.setInt16(offset + 15, packed(delay, 1));
}

export const timeOfPoint = (bytes: Buffer, offset: number): number => Math.abs(bytes.readIntBE(offset, 5));

export const unpackPoints = (bytes: Buffer): StoredPoint[] =>
  range(bytes.length / POINT_BYTES).flatMap((index) => {
    const offset = index * POINT_BYTES;
    const time = bytes.readIntBE(offset, 5);
    // A place that has not been written yet.
    if (time === 0) return [];
    return {
      time: Math.abs(time),
      lat: bytes.readInt32BE(offset + 5) / UNITS_PER_DEGREE,
      lon: bytes.readInt32BE(offset + 9) / UNITS_PER_DEGREE,
      speed: unpacked(bytes.readInt16BE(offset + 13), 100),
      delay: unpacked(bytes.readInt16BE(offset + 15), 1),
      gap: time < 0,
    };
  });
