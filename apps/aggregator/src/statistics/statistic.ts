import type { Commit } from '@linepulse/engine';
import type { ChangeEntry, NetworkKeys, Runtime, ShardRef } from '@linepulse/pipeline';
import type { Timetable } from '@linepulse/timetable';

/** What a step depends on besides its entries. A journal keeps it, since it may change before the step is repeated. */
export interface Circumstances {
  /** The network's timetables, the one in force first. */
  inUse: readonly Timetable[];
  timeZone: string;
  /** The network's feeds, as the config lists them. */
  feedOrder: string[];
}

export interface Step extends ShardRef, Circumstances {
  runtime: Runtime;
  keys: NetworkKeys;
  /** Whatever is added here is stored with the shard's state and cursor, once or not at all. */
  commit: Commit;
  /** Asks the writer to run as soon as the commit is in. */
  wakeWriter(): void;
}

/** Feeds one entry of a shard to a pure core, and adds the core's effects to the commit. It writes nothing itself. */
export type Statistic<State> = (state: State, entry: ChangeEntry, step: Step) => void | Promise<void>;
