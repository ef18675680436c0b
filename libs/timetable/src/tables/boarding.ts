import { NONE, type StopTimes } from '../content.ts';
import type { Row } from '../files/row.ts';
import type { Findings } from '../findings.ts';
import { Numbering } from '../numbering.ts';
import { ListPacker } from '../packed.ts';
import { ACCESSES } from '../timetable.ts';

const KINDS = ACCESSES.length;

/** What stop_times.txt tells riders: whether they may board and alight, and what the vehicle shows. */
export class BoardingColumns {
  readonly #headsigns = new Numbering();
  readonly #lists = new ListPacker(3);
  readonly #listOfTrip: number[] = [];
  #isUsed = false;

  constructor(private readonly findings: Findings) {}

  /** One number for the three values, as there are millions of rows. It is 0 for a row that says nothing. */
  read(row: Row): number {
    const text = row.name('stop_headsign');
    const headsign = text === null ? NONE : this.#headsigns.add(text);
    const code =
      this.#access(row, 'pickup_type') + KINDS * (this.#access(row, 'drop_off_type') + KINDS * (headsign + 1));
    this.#isUsed ||= code !== 0;
    return code;
  }

  /** Takes each trip in turn, once all rows are read. */
  addTrip(codes: readonly number[]): void {
    if (!this.#isUsed) return;
    const list: number[] = [];
    for (const code of codes)
      list.push(code % KINDS, Math.floor(code / KINDS) % KINDS, Math.floor(code / KINDS ** 2) - 1);
    this.#listOfTrip.push(this.#lists.add(list));
  }

  finish(): Pick<StopTimes, 'boarding'> {
    if (!this.#isUsed) return {};
    const listOfTrip = Int32Array.from(this.#listOfTrip);
    return { boarding: { lists: this.#lists.finish(), listOfTrip, headsigns: this.#headsigns.list() } };
  }

  #access(row: Row, column: string): number {
    const text = row.text(column);
    if (text === null || text === '0') return 0;
    const access = row.integer(column);
    if (access !== null && access < KINDS) return access;
    // Not counted as unreadable, which could refuse a timetable whose times are all sound.
    this.findings.add('unreadable-values', `${row.file}: values of ${column} other than 0 to 3 were taken as 0.`, text);
    return 0;
  }
}
