import { type BatchName, type Commit, type Load, Outbox } from '@linepulse/engine';
import type { Broker } from './broker.ts';
import type { NetworkKeys } from './keys.ts';
import { MANY_FEEDS, OFFSET } from './offsets.ts';
import type { Runtime } from './runtime.ts';

/** More than a network has open at once. */
const MAX_KNOWN_BATCHES = 5_000;
/** The writer goes through every feed's batches at each look, so many feeds share one. */
const WAKE_SOON = { afterMs: 2_000, reason: 'soon' };

export function outboxOf(broker: Broker, network: string): Outbox {
  const keys = broker.keys(network);
  return new Outbox(broker.redis, keys.outbox, [keys.offsets, OFFSET.waitingBytes('rows')]);
}

/** Where a step's results go. They are stored with its state and cursor, once or not at all. */
export interface Output {
  commit: Commit;
  keys: NetworkKeys;
  /** Whether the rows are bound for the embedded database. */
  isEmbedded?: boolean | undefined;
  /** Adds to a batch in the outbox. A mark tells its writer something, and has it look at once. */
  send(batch: BatchName, load: Load | null, mark?: [name: string, value: string]): void;
  /**
   * Set by an import, which has no outbox: it takes rows as they are, for their writer's `gather`.
   *
   * @param seconds for rows that sum up a period from `time`, and would count twice beside another feed's
   */
  keep?(kind: string, rows: unknown, time: number, seconds?: number): void;
}

/** Makes the outputs of one actor's steps. Call `committed` once a step's commit is in. */
export function outputsOf(
  { broker, clock, embedded }: Pick<Runtime, 'broker' | 'clock' | 'embedded'>,
  network: string,
  feedCount = 1,
) {
  const waking = feedCount > MANY_FEEDS ? WAKE_SOON : {};
  const outbox = outboxOf(broker, network);
  const keys = broker.keys(network);
  const known = new Set<string>();
  return (commit: Commit): Output & { committed(): Promise<void> } => {
    let wakesWriter = false;
    return {
      commit,
      keys,
      isEmbedded: embedded?.database,
      send(batch, load, mark) {
        outbox.append(commit, batch, load, clock());
        if (mark) outbox.mark(commit, batch, ...mark);
        // A writer that has seen a batch plans its own next job, so only a new one needs telling of.
        wakesWriter ||= mark !== undefined || !known.has(outbox.keyOf(batch));
        if (known.size >= MAX_KNOWN_BATCHES) known.clear();
        known.add(outbox.keyOf(batch));
      },
      committed: () => broker.nudge('write', wakesWriter ? [{ network }] : [], waking),
    };
  };
}
