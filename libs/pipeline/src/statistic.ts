import type { Tables } from '@linepulse/base';
import type { RetentionConfig } from '@linepulse/config';
import type { Diff, DifferState } from '@linepulse/diff';
import type { OutboxBatch } from '@linepulse/engine';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';
import type { ChangeEntry } from './change-stream.ts';
import type { InboxEntry } from './inbox.ts';
import type { Offsets } from './offsets.ts';
import type { Output } from './output.ts';
import type { Runtime } from './runtime.ts';

/** All that the roles know of a statistic. */
export interface Statistic {
  /** The kind of its batches in the outbox. */
  name: string;
  inShard?: ShardStage;
  inDiffer?: DifferStage;
  writer: Writer;
  history: StoredHistory[];
  /** Takes a bounded step of some chore in the database, and says whether there was any to take. */
  upkeep?(runtime: Runtime): Promise<boolean>;
}

/** What a shard's step depends on besides its entries. The journal keeps it, as it may change before a repeat. */
export interface StepContext {
  /** The network's timetables, the one in force first. */
  inUse: readonly Timetable[];
  timeZone: string;
  /** The network's feeds, as the config lists them. */
  feedOrder: string[];
}

export interface ShardStep extends StepContext {
  runtime: Pick<Runtime, 'config'> & { timetables: Pick<Runtime['timetables'], 'stillStored'> };
  network: string;
  shard: number;
  output: Output;
  /** Whether the step has only the header of an entry whose changes are set aside. */
  isSetAside?: boolean;
}

/** For a statistic of the changes on some lines. It feeds them to a pure core, and writes nothing itself. */
export interface ShardStage<State extends Tables = Tables> {
  /** Their records are named by `shardRecordKey`, so that they can move between shards. */
  tables(): State;
  /** The large tables that only the shard reads. They must not depend on the others. */
  journaled: readonly string[];
  /** A step takes a few entries, one by one. */
  begin(state: State, step: ShardStep): { take(entry: ChangeEntry): void | Promise<void>; end?(): void };
  /** Drops what it holds to be still true of a feed, some of whose changes are set aside. */
  forget?(state: State, feed: string, step: ShardStep): void;
}

export interface DifferStep {
  feed: string;
  entry: Pick<InboxEntry, 'message' | 'receivedAtMs' | 'review'>;
  /** What the feed last published. It must not be changed. */
  published: DifferState;
  output: Output;
}

/** For a statistic that needs a feed's whole messages, with what did not change in them. */
export interface DifferStage<State extends Tables = Tables> {
  tables(): State;
  /** Called before a message is diffed. What it gives is called after. */
  begin(state: State, step: DifferStep): (diffs: Diff[]) => void;
}

/** One statistic's batches in a network's outbox, as they stood with these offsets. */
export interface Backlog {
  runtime: Runtime;
  network: string;
  batches: OutboxBatch[];
  offsets: Offsets;
}

export interface Writer {
  /** When it next has something to write, unless more comes first. */
  dueAtMs(backlog: Backlog): number;
  /** Stores what is due, or with `isFlush` all that can be. It may run twice, and beside another writer. */
  write(backlog: Backlog, isFlush: boolean): Promise<void>;
  gather(destination: Destination): Gathering;
}

/** Where an import's rows go. */
export interface Destination extends Pick<StepContext, 'timeZone' | 'feedOrder'> {
  runtime: Pick<Runtime, 'config' | 'db' | 'stagingDb' | 'clock'>;
  network: string;
}

/** Rows that wait in memory. They come in order of time. */
export interface Gathering<Rows = unknown> {
  add(rows: Rows): void;
  /** Stores what is due, or at the end all of it. */
  store(isEnd: boolean): Promise<void>;
}

/** Rows in the database that are kept for a while. */
export interface StoredHistory {
  retention: keyof RetentionConfig;
  /** Deletes a bounded amount of what these networks wrote before a time, and says whether there was any. */
  deleteSome(db: Database, writtenBeforeMs: number, networks: string[]): Promise<boolean>;
  /** Set if the disk cap may drop some early: only for detail, in a table that shrinks when it goes. */
  underCap?: { table: string; oldest: string; dropOldest(db: Database, writtenBeforeMs: number): Promise<boolean> };
}

export const tablesOf = (stages: readonly { tables(): Tables }[]): Tables =>
  Object.assign({}, ...stages.map((stage) => stage.tables()));
