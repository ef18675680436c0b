import { getOrCreate } from '@linepulse/base';
import { FIX_BYTES, type PackedPositions, positionCountOf } from '../core/positions/packing.ts';

/** A bit for each second of a minute, in two halves that JavaScript's operators can take. */
export type Seconds = { early: number; late: number };
export const HALF_MINUTE = 30;

export interface VehicleMinute {
  minute: number;
  feed: string;
  vehicle: string;
}

/** The seconds for which each vehicle has a position. */
export class TakenSeconds {
  readonly #byMinute = new Map<number, Map<string, Map<string, Seconds>>>();

  of({ minute, feed, vehicle }: VehicleMinute): Seconds {
    const byFeed = getOrCreate(this.#byMinute, minute, () => new Map<string, Map<string, Seconds>>());
    const byVehicle = getOrCreate(byFeed, feed, () => new Map<string, Seconds>());
    return getOrCreate(byVehicle, vehicle, () => ({ early: 0, late: 0 }));
  }
}

export interface NewRow extends VehicleMinute, Seconds {
  line: string | null;
  tripKey: string | null;
  /** Where its fixes lie among those of all rows. */
  offset: number;
  length: number;
}

/** Leaves out the positions whose second is taken, and takes those of the others. */
export function newRows(positions: PackedPositions[], taken: TakenSeconds): { rows: NewRow[]; fixes: Buffer } {
  const fixes = Buffer.from(positions.map((packed) => packed[5]).join(''), 'base64');
  const rows: NewRow[] = [];
  let [read, written] = [0, 0];
  for (const packed of positions) {
    const [feed, vehicle, line, tripKey, minute] = packed;
    const row = { minute, feed, vehicle, line, tripKey, early: 0, late: 0, offset: written, length: 0 };
    const seconds = taken.of(row);
    for (const end = read + positionCountOf(packed) * FIX_BYTES; read < end; read += FIX_BYTES) {
      const second = fixes.readUInt8(read);
      const half = second < HALF_MINUTE ? 'early' : 'late';
      const bit = 1 << (second % HALF_MINUTE);
      if (seconds[half] & bit) continue;
      seconds[half] |= bit;
      row[half] |= bit;
      if (written < read) fixes.copyWithin(written, read, read + FIX_BYTES);
      written += FIX_BYTES;
    }
    row.length = written - row.offset;
    if (row.length > 0) rows.push(row);
  }
  return { rows, fixes: fixes.subarray(0, written) };
}
