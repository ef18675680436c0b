import type { Records, Tables } from '@linepulse/model';
import type { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';
import { readTogether } from './read-together.ts';

export interface ActorPlace {
  /** The hash and field that hold the id of the last entry that the actor read. */
  cursorKey: string;
  cursorField: string;
  tableKey(table: string): string;
}

/** Lets an actor store the input of a few steps in place of the records that they touched, and repeat them on loading. */
export interface Journal<State> {
  /** A list. */
  key: string;
  /** The tables that `redo` does not bring up to date. They are stored at every step. */
  leavesOut: (keyof State)[];
  redo(state: State, input: Buffer): void;
}

const MAX_JOURNAL_STEPS = 60;

interface Copy<State> {
  cursor: string | null;
  state: State;
  journalSteps: number;
}

/**
 * State that only one actor writes: Redis hashes, and a cursor that names their version. Any process may act for it.
 * Each keeps a copy for as long as the cursor stands, and the cursor fences every commit, so two processes can race
 * and only one of them counts.
 */
export class Actor<State extends Tables> {
  #copy: Copy<State> | null = null;

  constructor(
    private readonly redis: RedisClient,
    private readonly place: ActorPlace,
    private readonly newState: () => State,
    private readonly journal?: Journal<State>,
  ) {}

  /**
   * Moves the actor from one entry to a later one, once or not at all.
   *
   * @param change updates the state, and adds to `commit` what must be stored with it. It gives its input if the
   *   journal may stand in for the records.
   * @returns the commit's replies, or null if the actor was no longer at `from`
   */
  async advance(
    { from, to }: { from: string | null; to: string },
    commit: Commit,
    change: (state: State) => Buffer | undefined | Promise<void>,
  ): Promise<unknown[] | null> {
    const { cursorKey, cursorField } = this.place;
    const held = this.#copy?.cursor === from ? this.#copy : null;
    const { cursor, state, journalSteps } = held ?? (await this.#load());
    // The copy is about to run ahead of Redis, and is only good again if the commit succeeds.
    this.#copy = null;
    if (cursor !== from) return null;
    const input = await change(state);
    const { journal } = this;
    // Processes that take turns load the actor again and again, and would repeat a long journal each time.
    const isJournaled = journal && input && held && journalSteps < MAX_JOURNAL_STEPS;
    if (isJournaled) commit.add('RPUSH', journal.key, input);
    else if (journal && journalSteps > 0) commit.add('DEL', journal.key);
    for (const [table, records] of Object.entries(state)) {
      if (!isJournaled || journal.leavesOut.includes(table)) storeTouched(commit, records, this.place.tableKey(table));
    }
    commit.expect(cursorKey, cursorField, from).add('HSET', cursorKey, cursorField, to);
    const replies = await commit.run(this.redis);
    if (replies) this.#copy = { cursor: to, state, journalSteps: isJournaled ? journalSteps + 1 : 0 };
    return replies;
  }

  async #load(): Promise<Copy<State>> {
    const { journal } = this;
    const state = this.newState();
    const [cursor, ...replies] = await readTogether<[string | null, ...unknown[]]>(this.redis, (reads) => {
      reads.hget(this.place.cursorKey, this.place.cursorField);
      for (const table of Object.keys(state)) reads.hgetall(this.place.tableKey(table));
      if (journal) reads.lrangeBuffer(journal.key, 0, -1);
    });
    const inputs = journal ? (replies.pop() as Buffer[]) : [];
    restoreTables(state, replies as StoredTable[]);
    for (const input of inputs) journal?.redo(state, input);
    return { cursor, state, journalSteps: inputs.length };
  }
}

export type StoredTable = Record<string, string>;

/** @param hashes one for each table of `state`, in its order */
export function restoreTables<State extends Tables>(state: State, hashes: StoredTable[]): State {
  Object.values(state).forEach((records, index) => {
    for (const [key, json] of Object.entries(hashes[index] ?? {})) records.restore(key, json);
  });
  return state;
}

function storeTouched(commit: Commit, records: Records<unknown>, tableKey: string): void {
  const written: string[] = [];
  const deleted: string[] = [];
  for (const key of records.takeTouched()) {
    const json = records.stored(key);
    if (json === undefined) deleted.push(key);
    else written.push(key, json);
  }
  commit.addChunked('HSET', tableKey, written).addChunked('HDEL', tableKey, deleted);
}
