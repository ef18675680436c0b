import { MINUTE, range } from '@linepulse/model';
import type { Point } from '../journeys/jumps.ts';
import { FIX_BYTES, readFix, writeFix } from '../positions/packing.ts';

// The minute since the epoch, negated after a gap, and then the fix.
export const POINT_BYTES = 4 + FIX_BYTES;

export function packPoints(points: readonly Point[]): Buffer {
  const bytes = Buffer.allocUnsafe(points.length * POINT_BYTES);
  for (const [index, point] of points.entries()) {
    bytes.writeInt32BE(Math.floor(point.time / MINUTE) * (point.gap ? -1 : 1), index * POINT_BYTES);
    writeFix(bytes, index * POINT_BYTES + 4, point);
  }
  return bytes;
}

export const unpackPoints = (bytes: Buffer): Point[] =>
  range(bytes.length / POINT_BYTES).flatMap((index) => {
    const minute = bytes.readInt32BE(index * POINT_BYTES);
    // A place that has not been written yet.
    if (minute === 0) return [];
    return { ...readFix(bytes, index * POINT_BYTES + 4, Math.abs(minute) * MINUTE), gap: minute < 0 };
  });
