const CELL_PIXELS = 4;

/** Which parts of the screen are taken, so that markers and names do not cover one another. */
export class Room {
  readonly #columns: number;
  readonly #taken: Uint8Array;

  constructor(width: number, height: number) {
    this.#columns = Math.ceil(width / CELL_PIXELS);
    this.#taken = new Uint8Array(this.#columns * Math.ceil(height / CELL_PIXELS));
  }

  /** Takes a box if all of it is free, and says whether it was. */
  take(left: number, top: number, width: number, height: number): boolean {
    const first = Math.max(0, Math.floor(left / CELL_PIXELS));
    const end = Math.min(this.#columns, Math.floor((left + width) / CELL_PIXELS) + 1);
    const firstRow = Math.max(0, Math.floor(top / CELL_PIXELS)) * this.#columns;
    const lastRow = Math.floor((top + height) / CELL_PIXELS) * this.#columns;
    for (let row = firstRow; row <= lastRow; row += this.#columns) {
      for (let column = first; column < end; column++) if (this.#taken[row + column]) return false;
    }
    for (let row = firstRow; row <= lastRow; row += this.#columns) this.#taken.fill(1, row + first, row + end);
    return true;
  }
}
