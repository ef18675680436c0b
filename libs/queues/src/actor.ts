import type { Tables } from '@linepulse/model';
import type { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';
import { readTogether } from './read-together.ts';

export interface ActorPlace {
  /** The hash and field that hold the id of the last entry that the actor read. */
  cursorKey: string;
  cursorField: string;
  tableKey(table: string): string;
}

/**
 * State that only one actor writes: Redis hashes, and a cursor that names their version. Any process may act for it.
 * Each keeps a copy for as long as the cursor stands, and the cursor fences every commit, so two processes can race
 * and only one of them counts.
 */
export class Actor<State extends Tables> {
  #copy: { cursor: string | null; state: State } | null = null;

  constructor(
    private readonly redis: RedisClient,
    private readonly place: ActorPlace,
    private readonly newState: () => State,
  ) {}

  /**
   * Moves the actor from one entry to a later one, once or not at all.
   *
   * @param change updates the state, and adds to `commit` what must be stored with it
   * @returns the commit's replies, or null if the actor was no longer at `from`
   */
  async advance(
    { from, to }: { from: string | null; to: string },
    commit: Commit,
    change: (state: State) => void | Promise<void>,
  ): Promise<unknown[] | null> {
    const { cursorKey, cursorField } = this.place;
    const { cursor, state } = this.#copy?.cursor === from ? this.#copy : await this.#load();
    // The copy is about to run ahead of Redis, and is only good again if the commit succeeds.
    this.#copy = null;
    if (cursor !== from) return null;
    await change(state);
    storeTouched(commit, state, this.place.tableKey);
    commit.expect(cursorKey, cursorField, from).add('HSET', cursorKey, cursorField, to);
    const replies = await commit.run(this.redis);
    if (replies) this.#copy = { cursor: to, state };
    return replies;
  }

  async #load(): Promise<{ cursor: string | null; state: State }> {
    const state = this.newState();
    const [cursor, ...hashes] = await readTogether<[string | null, ...StoredTable[]]>(this.redis, (reads) => {
      reads.hget(this.place.cursorKey, this.place.cursorField);
      for (const table of Object.keys(state)) reads.hgetall(this.place.tableKey(table));
    });
    return { cursor, state: restoreTables(state, hashes) };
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

function storeTouched(commit: Commit, state: Tables, tableKey: ActorPlace['tableKey']): void {
  for (const [table, records] of Object.entries(state)) {
    const written: string[] = [];
    const deleted: string[] = [];
    for (const key of records.takeTouched()) {
      const json = records.stored(key);
      if (json === undefined) deleted.push(key);
      else written.push(key, json);
    }
    commit.addChunked('HSET', tableKey(table), written).addChunked('HDEL', tableKey(table), deleted);
  }
}
