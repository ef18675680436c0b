import { setImmediate } from 'node:timers/promises';
import { at, range, type Tables } from '@linepulse/base';
import type { ChainableCommander } from 'ioredis';
import type { Commit } from './commit.ts';
import { Faults, onInput, type StepFault } from './faults.ts';
import { sizeOf } from './streams.ts';

/** What it takes to repeat one step: a note that survives JSON, and bytes that the step had at hand anyway. */
export interface JournalEntry<Note> {
  note: Note;
  parts: Buffer[];
  /** A last part that lies in Redis already. The journal takes it over, or deletes it. */
  blob?: { key: string; bytes: number } | undefined;
  /** How much of the actor's state such a step goes through, where that is less than all. */
  share?: number | undefined;
}

/**
 * Most steps rewrite a good part of an actor's large tables. A journal holds the last few steps in place of the records
 * that they touched, and whoever loads the tables repeats them.
 */
export interface Journal<State, Note> {
  /** A list. */
  key: string;
  /** The tables that it stands in for. They must not depend on the others, which are stored at every step. */
  covers: readonly (keyof State)[];
  redo(state: State, entry: JournalEntry<Note>): void | Promise<void>;
}

export interface JournalSize {
  steps: number;
  bytes: number;
}

/** A longer journal saves little more, and whoever loads the tables has to repeat it: at these sizes, about a second. */
const LIMITS = { wholeSteps: 12, bytes: 48 * 2 ** 20 };
/** Small tables save next to nothing by a long journal, and hundreds of such journals would fill Redis. */
const SMALL_TABLES = { belowRecords: 500, wholeSteps: 2 };
const MAX_JOURNAL_STEPS = 120;

const EMPTY_JOURNAL: JournalSize = { steps: 0, bytes: 0 };

export type StoredTable = Record<string, string>;

/** How an actor's state lies in Redis: a hash for each table, and a journal. */
export class StoredState<State extends Tables, Note> {
  constructor(
    private readonly newState: () => State,
    private readonly tableKey: (table: string) => string,
    private readonly journal: Journal<State, Note>,
  ) {}

  /** The journal's and the tables'. The blobs of a journal go when it is emptied. */
  get keys(): string[] {
    return [this.journal.key, ...Object.keys(this.newState()).map(this.tableKey)];
  }

  get readCount(): number {
    return 1 + this.keys.length;
  }

  read(reads: ChainableCommander): void {
    reads.mgetBuffer(range(MAX_JOURNAL_STEPS).map((step) => this.#blobKey(step))).lrangeBuffer(this.journal.key, 0, -1);
    for (const key of this.keys.slice(1)) reads.hgetall(key);
  }

  /**
   * A step of the journal that keeps throwing is left out, and its fault is among the `skipped`.
   *
   * @param replies those to `read`
   */
  async restore(
    replies: unknown[],
    faults = new Faults(),
    skipped = new Map<number, StepFault>(),
  ): Promise<{ state: State; journal: JournalSize; skipped: StepFault[] }> {
    const [blobs, entries, ...hashes] = replies as [(Buffer | null)[], Buffer[], ...StoredTable[]];
    const state = restoreTables(this.newState(), hashes);
    // The other tables are up to date already, so the steps are repeated on blank ones.
    const redone = this.newState();
    for (const table of this.journal.covers) redone[table] = state[table];
    for (const [step, bytes] of entries.entries()) {
      if (skipped.has(step)) continue;
      try {
        await onInput(() => {
          const { note, parts } = decodeEntry<Note>(bytes);
          return this.journal.redo(redone, { note, parts: parts.concat(blobs[step] ?? []) });
        });
      } catch (error) {
        faults.count(String(step), error);
        const fault = faults.final(String(step));
        // It may have changed half of what it meant to, so the tables are made afresh.
        return this.restore(replies, faults, fault ? skipped.set(step, fault) : skipped);
      }
      // A national feed's journal takes half a second, and other work should not wait for all of it.
      await setImmediate();
    }
    return {
      state,
      skipped: [...skipped.values()],
      journal: { steps: entries.length, bytes: sizeOf([...entries, ...blobs.filter((blob) => !!blob)]) },
    };
  }

  /**
   * Adds to a commit what a step has changed, and gives the size of the journal after it.
   *
   * @param mayJournal false to store the records, and empty the journal, even if it has room for the step
   */
  write(commit: Commit, state: State, step: JournalEntry<Note>, size: JournalSize, mayJournal: boolean): JournalSize {
    const grown = { steps: size.steps + 1, bytes: size.bytes + sizeOf(step.parts) + (step.blob?.bytes ?? 0) };
    const entry = mayJournal && this.#hasRoom(state, grown, step.share ?? 1) ? step : null;
    // After Redis was set back, another process may have come to the same cursor with another journal.
    commit.expectLength(this.journal.key, size.steps);
    for (const [table, records] of Object.entries(state)) {
      if (entry && this.journal.covers.includes(table)) continue;
      const written: string[] = [];
      const deleted: string[] = [];
      for (const key of records.takeTouched()) {
        const json = records.stored(key);
        if (json === undefined) deleted.push(key);
        else written.push(key, json);
      }
      commit.addChunked('HSET', this.tableKey(table), written).addChunked('HDEL', this.tableKey(table), deleted);
    }
    if (!entry) {
      if (step.blob) commit.add('DEL', step.blob.key);
      for (const number of range(size.steps)) commit.add('DEL', this.#blobKey(number));
      if (size.steps > 0) commit.add('DEL', this.journal.key);
      return EMPTY_JOURNAL;
    }
    if (entry.blob) commit.rename(entry.blob.key, this.#blobKey(size.steps));
    commit.add('RPUSH', this.journal.key, encodeEntry(entry));
    return grown;
  }

  #hasRoom(state: State, { steps, bytes }: JournalSize, share: number): boolean {
    const isSmall = this.journal.covers.every((table) => (state[table]?.size ?? 0) < SMALL_TABLES.belowRecords);
    const { wholeSteps } = isSmall ? SMALL_TABLES : LIMITS;
    return steps <= Math.min(wholeSteps / share, MAX_JOURNAL_STEPS) && bytes <= LIMITS.bytes;
  }

  #blobKey(step: number): string {
    return `${this.journal.key}:${step}`;
  }
}

/** @param hashes one for each table of `state`, in its order */
export function restoreTables<State extends Tables>(state: State, hashes: StoredTable[]): State {
  Object.values(state).forEach((records, index) => {
    records.restore(at(hashes, index));
  });
  return state;
}

/** A line of JSON, then the parts. */
const encodeEntry = ({ note, parts }: JournalEntry<unknown>): Buffer =>
  Buffer.concat([Buffer.from(`${JSON.stringify([note, parts.map(({ length }) => length)])}\n`), ...parts]);

function decodeEntry<Note>(bytes: Buffer): JournalEntry<Note> {
  let end = bytes.indexOf('\n') + 1;
  const [note, lengths]: [Note, number[]] = JSON.parse(bytes.toString('utf8', 0, end));
  const parts = lengths.map((length) => {
    end += length;
    return bytes.subarray(end - length, end);
  });
  return { note, parts };
}
