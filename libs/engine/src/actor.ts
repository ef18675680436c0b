import type { Tables } from '@linepulse/base';
import type { Commit } from './commit.ts';
import type { RedisClient } from './connection.ts';
import type { StepFault } from './faults.ts';
import { readTogether } from './read-together.ts';
import type { JournalEntry, JournalSize, StoredState } from './stored-state.ts';

/** The hash and field that hold the id of the last entry that an actor read. */
export interface CursorPlace {
  key: string;
  field: string;
}

interface Copy<State> {
  cursor: string | null;
  state: State;
  journal: JournalSize;
  skipped?: StepFault[];
}

/**
 * State that only one actor writes, and a cursor that names its version. Any process may act for it. Each keeps a copy
 * for as long as the cursor stands, and the cursor fences every commit, so two processes can race and only one of them
 * counts.
 */
export class Actor<State extends Tables, Note> {
  #copy: Copy<State> | null = null;

  constructor(
    private readonly redis: RedisClient,
    private readonly cursor: CursorPlace,
    private readonly stored: StoredState<State, Note>,
    /** Told of a step of the journal that could not be repeated, with the commit that lets it go. */
    private readonly onSkipped?: (commit: Commit, fault: StepFault, cursor: string) => void,
  ) {}

  /**
   * Moves the actor from one entry to a later one, once or not at all.
   *
   * @param change updates the state, adds to `commit` what must be stored with it, and gives what it takes to repeat
   *   the step. `isLast` says that the actor has ended, and must leave no journal.
   * @returns false if the actor was no longer at `from`
   */
  async advance(
    { from, to }: { from: string | null; to: string },
    commit: Commit,
    change: (state: State) => Promise<JournalEntry<Note> & { isLast?: boolean }>,
  ): Promise<boolean> {
    const { key, field } = this.cursor;
    const held = this.#copy?.cursor === from ? this.#copy : null;
    const { cursor, state, journal, skipped = [] } = held ?? (await this.#load());
    // The copy is about to run ahead of Redis, and is only good again if the commit succeeds.
    this.#copy = null;
    if (cursor !== from) return false;
    const step = await change(state);
    for (const fault of skipped) this.onSkipped?.(commit, fault, from ?? to);
    // Processes that take turns load the actor again and again, and would repeat a long journal each time.
    const journalAfter = this.stored.write(commit, state, step, journal, held !== null && !step.isLast);
    const isCommitted = await commit.expect(key, field, from).add('HSET', key, field, to).run(this.redis);
    if (isCommitted) this.#copy = { cursor: to, state, journal: journalAfter };
    return isCommitted;
  }

  async #load(): Promise<Copy<State>> {
    const [cursor, ...replies] = await readTogether<[string | null, ...unknown[]]>(this.redis, (reads) =>
      this.stored.read(reads.hget(this.cursor.key, this.cursor.field)),
    );
    return { cursor, ...(await this.stored.restore(replies)) };
  }
}
