import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import type { RedisClient } from '@linepulse/engine';
import { toSeconds } from '@linepulse/model';
import { type Runtime, readChanges, readSourceStatus, succeedsSoon } from '@linepulse/pipeline';
import { loadState, STREAM_START, streamHolds } from './load.ts';
import { Names, namesOf } from './names.ts';
import { LiveState, type Update } from './state.ts';

const WAIT_MS = 1_000;

/** Everything that the live state depends on. */
export interface Position {
  /** The last entry of the change stream that is in it. */
  entry: string;
  namesVersion: string;
  /** Every alert has been judged at this time or later. */
  alertsTime: number;
}

/** The updates that take the state from one position to the next. */
export interface Step {
  from: Position;
  to: Position;
  time: number;
  updates: Update[];
}

export interface Watcher {
  step(step: Step): void;
  /** The state was read afresh, as the stream no longer leads on from the old one. */
  reset(): void;
}

/** One network's live state in this process's memory, kept up by one reader of the stream for all who ask. */
export class Mirror {
  readonly watchers = new Set<Watcher>();
  state = new LiveState([], new Names());
  position: Position = { entry: STREAM_START, namesVersion: '', alertsTime: 0 };
  readonly #connection: RedisClient;
  #isLoaded = false;
  #isStopped = false;
  #isPolled = false;
  #reading: Promise<void> = Promise.resolve();
  #nextReading: Promise<void> | undefined;
  #renaming: Promise<void> | undefined;

  constructor(
    private readonly runtime: Runtime,
    readonly network: NetworkConfig,
  ) {
    this.#connection = runtime.broker.connect('gives-up');
    void this.#follow();
  }

  /** Takes in all that was published before the call. Without the database, it goes on with the names it has. */
  async refresh(): Promise<void> {
    await succeedsSoon(this.#rename());
    await this.#read();
  }

  stop(): void {
    this.#isStopped = true;
    this.#connection.disconnect();
  }

  async #follow(): Promise<void> {
    const { broker, log } = this.runtime;
    while (!this.#isStopped) {
      try {
        await (this.#isLoaded ? this.#read() : this.refresh());
        this.#rename().catch((error) => log.debug(`No timetable for ${this.network.id}: ${messageOf(error)}`));
        const stream = broker.keys(this.network.id).changes;
        await this.#connection.xreadBuffer('COUNT', 1, 'BLOCK', WAIT_MS, 'STREAMS', stream, this.position.entry);
      } catch (error) {
        log.debug(`The changes of ${this.network.id} cannot be read: ${messageOf(error)}`);
        await sleep(WAIT_MS, undefined, { ref: false });
      }
    }
  }

  /** One reading runs at a time, and all who ask meanwhile share the next. */
  #read(): Promise<void> {
    const start = () => {
      this.#nextReading = undefined;
      this.#reading = (this.#isLoaded ? this.#readOn() : this.#load()).then(() => this.#followClock());
      return this.#reading;
    };
    this.#nextReading ??= this.#reading.then(start, start);
    return this.#nextReading;
  }

  async #readOn(): Promise<void> {
    const { runtime, network } = this;
    const startedAtMs = runtime.clock();
    for (;;) {
      const { entry } = this.position;
      const entries = await readChanges(runtime.broker, network.id, entry);
      // Asked second: an entry that is there now was there during the read, so nothing between was missed.
      if (!(await streamHolds(runtime, network.id, entry))) return this.#load();
      for (const next of entries) this.#advance(next.id, next.time, this.state.apply(next.feed, next));
      // A busy stream may never run dry.
      if ((entries.at(-1)?.receivedAtMs ?? Infinity) > startedAtMs) return;
    }
  }

  /** Only where a fetcher polls the alerts. A replay plans no polls, and goes by its snapshots alone. */
  async #followClock(): Promise<void> {
    const { broker, clock } = this.runtime;
    const [alert] = this.state.held('alert');
    if (alert && !this.#isPolled) {
      const { nextPollAtMs } = await readSourceStatus(broker, { network: this.network.id, feed: alert.feed });
      this.#isPolled = nextPollAtMs !== undefined;
    }
    const updates = this.#isPolled ? this.state.passTime(toSeconds(clock())) : [];
    if (updates.length > 0) this.#advance(this.position.entry, this.state.alertsTime, updates);
  }

  async #load(): Promise<void> {
    const loaded = await loadState(this.runtime, this.network, this.state.names);
    if (!loaded) return this.#load();
    this.state = loaded.state;
    this.position = this.#positionAt(loaded.entry);
    this.#isLoaded = true;
    for (const watcher of this.watchers) watcher.reset();
  }

  #rename(): Promise<void> {
    this.#renaming ??= namesOf(this.runtime, this.network.id)
      .then((names) => {
        if (names.version === this.state.names.version) return;
        this.#advance(this.position.entry, this.state.latestTime, this.state.rename(names));
      })
      .finally(() => {
        this.#renaming = undefined;
      });
    return this.#renaming;
  }

  #advance(entry: string, time: number, updates: Update[]): void {
    const step = { from: this.position, to: this.#positionAt(entry), time, updates };
    this.position = step.to;
    for (const watcher of this.watchers) watcher.step(step);
  }

  #positionAt(entry: string): Position {
    return { entry, namesVersion: this.state.names.version, alertsTime: this.state.alertsTime };
  }
}
