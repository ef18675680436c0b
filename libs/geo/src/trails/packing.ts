import { range } from '@linepulse/model';
import type { Point } from '../journeys/jumps.ts';
import { packed, UNITS_PER_DEGREE, unpacked } from '../positions/packing.ts';

export type StoredPoint = Omit<Point, 'bearing'>;

// The time, negated after a gap (5 bytes); then latitude, longitude, speed and delay as in a stored position.
export const POINT_BYTES = 17;

export function packPoints(points: readonly StoredPoint[]): Buffer {
  const bytes = Buffer.allocUnsafe(points.length * POINT_BYTES);
  let offset = 0;
  for (const { time, gap, lat, lon, speed, delay } of points) {
    offset = bytes.writeIntBE(gap ? -time : time, offset, 5);
    offset = bytes.writeInt32BE(Math.round(lat * UNITS_PER_DEGREE), offset);
    offset = bytes.writeInt32BE(Math.round(lon * UNITS_PER_DEGREE), offset);
    offset = bytes.writeInt16BE(packed(speed, 100), offset);
    offset = bytes.writeInt16BE(packed(delay, 1), offset);
  }
  return bytes;
}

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
