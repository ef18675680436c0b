import { floorTo, MINUTE } from '@linepulse/model';
import { Piles } from '../piles.ts';
import { FIX_BYTES, type PackedPositions, writeFix } from './packing.ts';
import type { Fix, Position } from './position.ts';

interface Run extends Omit<Position, keyof Fix> {
  minute: number;
}

/** Packs positions as they come, in runs of one vehicle on one trip in one minute. */
export class PositionRuns {
  readonly #runs: Run[] = [];
  readonly #fixes = new Piles(FIX_BYTES);

  /**
   * Gives the place of the position's run.
   *
   * @param likely that of the vehicle's position before. Any other is safe, and begins a run.
   */
  add(position: Position, likely: number): number {
    const { feed, vehicle, line, tripKey } = position;
    const minute = floorTo(position.time, MINUTE);
    const run = this.#runs[likely];
    const fits =
      run?.minute === minute &&
      run.vehicle === vehicle &&
      run.tripKey === tripKey &&
      run.line === line &&
      run.feed === feed;
    const place = fits ? likely : this.#fixes.open();
    if (!fits) this.#runs.push({ feed, vehicle, line, tripKey, minute });
    this.#fixes.add(place, position, writeFix);
    return place;
  }

  get packed(): PackedPositions[] {
    return this.#runs.map(({ feed, vehicle, line, tripKey, minute }, place) => {
      return [feed, vehicle, line, tripKey, minute, this.#fixes.bytesOf(place).toString('base64')];
    });
  }
}
